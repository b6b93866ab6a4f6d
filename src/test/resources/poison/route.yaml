# Tells the service of each message, and ends the JVM at one of them.
- route:
    id: deadly
    from:
      uri: direct:deadly
      steps:
        - to: "{{service.url}}"
        - filter:
            simple: "${header.msgID} == 'order-1-1'"
            steps:
              - setBody:
                  method:
                    beanType: java.lang.Runtime
                    method: getRuntime
              - setBody:
                  simple: "${body.halt(42)}"
