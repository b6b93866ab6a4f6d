# Reads this node's own queue, on which every node hears what has been stored.
# Announcements are only hints: one that is dropped here is read from the ledger a little later.
- routeTemplate:
    id: baton-dispatch
    parameters:
      - name: topic
      - name: node
    route:
      errorHandler:
        noErrorHandler: {}
      from:
        uri: "spring-rabbitmq:default?queues=baton.{{topic}}.node.{{node}}"
        steps:
          - choice:
              id: "baton.{{topic}}.notice"
              when:
                - simple: "${header.batonNotice} == 'announcement'"
                  steps:
                    - process: # Claims the group's free batches that should be on this node.
                        id: "baton.{{topic}}.claim"
                        ref: batonClaim
                    - split:
                        id: "baton.{{topic}}.batches"
                        simple: "${body}"
                        steps:
                          - filter:
                              id: "baton.{{topic}}.ownership"
                              ref: batonOwnership
                              steps:
                                - process:
                                    id: "baton.{{topic}}.lane"
                                    ref: batonLane
                - simple: "${header.batonNotice} == 'will'"
                  steps:
                    - to:
                        id: "baton.{{topic}}.will"
                        uri: "direct:baton.{{topic}}.failover"
                - simple: "${header.batonNotice} == 'presence'"
                  steps:
                    - process: # Answers a node that is starting.
                        id: "baton.{{topic}}.agree"
                        ref: batonAgree
              otherwise:
                steps:
                  - process: # Under pinned and lowest-ip: signs of life, pin, pause and receipts.
                      id: "baton.{{topic}}.follow"
                      ref: batonFollow
