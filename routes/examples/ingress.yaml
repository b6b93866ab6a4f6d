# Replaces the built-in ingress template: drops probes, and keeps a secret out of the ledger.
# Copy this file into the folder baton.routes of every node. It applies to all their topics.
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
          - filter: # What does not pass is acknowledged, and its id is not recorded.
              id: "baton.{{topic}}.no-probes"
              simple: "${header.kind} != 'probe'"
              steps:
                - removeHeader: # The message is stored, and later handled, without it.
                    id: "baton.{{topic}}.redact"
                    name: cardNumber
                - idempotentConsumer:
                    id: "baton.{{topic}}.deduplicate"
                    header: msgID
                    idempotentRepository: batonLedgerIds
                    steps:
                      - process:
                          id: "baton.{{topic}}.store"
                          ref: batonStore
