# Runs for each message of a group, in the broker's order. The group is then committed to the
# ledger, announced to all nodes and acknowledged. What a step here drops is acknowledged too.
- routeTemplate:
    id: baton-ingress
    parameters:
      - name: topic
    route:
      errorHandler:
        noErrorHandler: {} # A message that fails here goes to the dead queue.
      from:
        uri: "direct:baton.{{topic}}.ingress"
        steps:
          - idempotentConsumer:
              id: "baton.{{topic}}.deduplicate"
              header: msgID
              idempotentRepository: batonLedgerIds
              steps:
                - process:
                    id: "baton.{{topic}}.store"
                    ref: batonStore
