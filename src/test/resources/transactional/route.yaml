# Writes a row, and then asks the service, which can hold the transaction open or fail it.
- route:
    id: book
    from:
      uri: direct:book
      steps:
        - setBody:
            constant: "INSERT INTO booking (msg_id, batch_no) VALUES (:?msgID, :?batchNo)"
        - to: "jdbc:dataSource?useHeadersAsParameters=true"
        - setBody:
            constant: booked
        - to: "{{service.url}}"

- route:
    id: book-each
    from:
      uri: direct:book-each
      steps:
        - split:
            simple: "${body}"
            stopOnException: true
            steps:
              - setHeaders:
                  headers:
                    - { name: msgID, simple: "${body.msgID}" }
                    - { name: batchNo, simple: "${body.batchNo}" }
                    - { name: batonPosition, simple: "${body.position}" }
              - to: direct:book

# A message locks one row, so only transactions of several can deadlock.
- route:
    id: count
    from:
      uri: direct:count
      steps:
        - to: >-
            sql:UPDATE account SET total = total + 1 FROM pg_sleep(0.002)
            WHERE id = mod(abs(hashtext(:#msgID)), 4)
