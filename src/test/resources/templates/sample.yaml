- routeTemplate:
    id: baton-sample
    parameters:
      - name: topic
      - name: greeting
    route:
      from:
        uri: "direct:baton.{{topic}}.sample"
        steps:
          - filter:
              id: "baton.{{topic}}.owned"
              simple: "${body} != null"
              steps:
                - setBody:
                    id: greet
                    constant: "{{greeting}} {{topic}}"
          - choice:
              id: "baton.{{topic}}.choose"
              when:
                - simple: "${body} == null"
                  steps:
                    - stop: {}
