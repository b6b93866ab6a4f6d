# Asks the broker's management API for the queues' policies, the intake's bindings and, under
# lowest-ip, the consumers of the nodes' queues. It is never on a message's path.
- routeTemplate:
    id: baton-management
    parameters:
      - name: topic
    route:
      errorHandler:
        noErrorHandler: {} # Without an answer, a joiner waits and everything else goes on.
      from:
        uri: "direct:baton.{{topic}}.management"
        steps:
          - to: # The headers CamelHttpUri and Authorization say where to, and as whom.
              id: "baton.{{topic}}.ask-broker"
              uri: "http://management?httpMethod=GET"
