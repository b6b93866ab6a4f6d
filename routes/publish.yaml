# Runs for each POST /api/topics/<topic>/messages. The answer is 202 when it ends without an error.
- routeTemplate:
    id: baton-publish
    parameters:
      - name: topic
    route:
      errorHandler:
        noErrorHandler: {} # The caller gets the error: 400, 413 or 503.
      from:
        uri: "direct:baton.{{topic}}.publish"
        steps:
          - process: # Refuses a message whose ids the intake could not read.
              id: "baton.{{topic}}.check"
              ref: batonCheck
          - process: # Publishes to the topic's exchange, and waits for the broker's confirm.
              id: "baton.{{topic}}.confirm"
              ref: batonPublish
