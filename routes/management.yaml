# Asks the broker's management API: under lowest-ip for the consumers of the nodes' queues, and
# wherever baton.management-url is set for the intake's bindings. Never on a message's path.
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
