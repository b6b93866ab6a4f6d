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
