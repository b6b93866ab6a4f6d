# Runs for each attempt at a message: one at a time in a batch, and many batches side by side.
# A message that gets through without an error is finished, also if a step dropped it.
- routeTemplate:
    id: baton-delivery
    parameters:
      - name: topic
    route:
      errorHandler:
        deadLetterChannel:
          deadLetterUri: "direct:baton.{{topic}}.retry"
          deadLetterHandleNewException: false
          redeliveryPolicy: { logNewException: false }
      from:
        uri: "direct:baton.{{topic}}.delivery"
        steps:
          - process: # Calls baton.topics.<topic>.handler.
              id: "baton.{{topic}}.handler"
              ref: batonHandler
