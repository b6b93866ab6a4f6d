# Takes each message off the topic's intake queue, which is bound to its exchange.
# Only one node at a time, the storer, gets messages here.
- routeTemplate:
    id: baton-intake
    parameters:
      - name: topic
    route:
      errorHandler:
        noErrorHandler: {} # A message that fails here goes to the dead queue.
      from:
        uri: "spring-rabbitmq:default?queues=baton.{{topic}}.in"
        steps:
          - process: # Sets the headers msgID and batchNo, and batonSequence if it resequences.
              id: "baton.{{topic}}.identify"
              ref: batonIdentify
          - process: # Adds it to the next group, which goes through the ingress route.
              id: "baton.{{topic}}.accept"
              ref: batonAccept
