# Writes a row, and then sends the message to the service, within one transaction.
- route:
    id: book
    from:
      uri: direct:book
      steps:
        - to: "sql:INSERT INTO booking (msg_id, batch_no) VALUES (:#msgID, :#batchNo)?noop=true"
        - to: "{{service.url}}"
