# Two routes for topics with per-call above 1, whose calls have a list of messages as their body.
# Copy this file into the folder baton.routes, and create the table:
#
#   CREATE TABLE clicks (msg_id VARCHAR(255) PRIMARY KEY, visit VARCHAR(255), step BIGINT)

# Inserts the list of the topic "clicks" as one JDBC batch. There, ${body} stands for each item.
- route:
    id: clicks-to-sql
    from:
      uri: direct:clicks
      steps:
        - to:
            uri: >-
              sql:INSERT INTO clicks (msg_id, visit, step)
              VALUES (:#${body.msgID}, :#${body.batchNo}, :#${body.position})
            parameters:
              batch: true

# Takes the list of the topic "ticks" apart, for steps that want one message at a time.
- route:
    id: ticks-one-by-one
    from:
      uri: direct:ticks
      steps:
        - split:
            simple: "${body}"
            stopOnException: true # Or later messages would overtake one that has failed.
            steps:
              - setHeader:
                  name: msgID
                  simple: "${body.msgID}"
              - setBody:
                  simple: "${body.body}"
              - log: "${header.msgID}: ${bodyAs(String)}"
