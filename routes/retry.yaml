# The delivery route's dead-letter route: decides what follows a failed attempt.
# The batch waits behind the message in every case, until it is handled or in the dead queue.
- routeTemplate:
    id: baton-retry
    parameters:
      - name: topic
    route:
      errorHandler:
        noErrorHandler: {}
      from:
        uri: "direct:baton.{{topic}}.retry"
        steps:
          - choice:
              id: "baton.{{topic}}.verdict"
              when:
                - ref: batonAttemptsLeft
                  steps:
                    - process: { id: "baton.{{topic}}.retry-later", ref: batonRetryLater }
                - ref: batonOtherNodeUntried
                  steps:
                    - process: { id: "baton.{{topic}}.try-other-node", ref: batonTryOtherNode }
                - ref: batonParksWhenExhausted
                  steps:
                    - process: { id: "baton.{{topic}}.park", ref: batonPark }
              otherwise:
                steps:
                  - process: { id: "baton.{{topic}}.dead-letter", ref: batonDeadLetter }
          - process: # So that JMX shows the attempt as failed.
              id: "baton.{{topic}}.fail"
              ref: batonFail
