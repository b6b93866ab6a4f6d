<?xml version="1.0" encoding="UTF-8"?>
<!--
  Writes each message of the topic "payments" to a table in the ledger's database. With
  baton.topics.payments.transactional=true, that happens exactly once. Copy this file into
  the folder baton.routes, and create the table:

  CREATE TABLE payments (
    msg_id VARCHAR(255) PRIMARY KEY, batch_no VARCHAR(255), batch_position BIGINT, body TEXT)
-->
<routes xmlns="http://camel.apache.org/schema/xml-io">
  <route id="payments-to-jdbc">
    <from uri="direct:payments"/>
    <setHeader name="paymentBody">
      <simple>${bodyAs(String)}</simple>
    </setHeader>
    <!-- A message may have no batch, and Camel binds only headers that exist. -->
    <setHeader name="paymentBatch">
      <header>batchNo</header>
    </setHeader>
    <!-- Each :?name is bound from that header. Never build the statement from the message. -->
    <setBody>
      <constant>
        INSERT INTO payments (msg_id, batch_no, batch_position, body)
        VALUES (:?msgID, :?paymentBatch, :?batonPosition, :?paymentBody)
      </constant>
    </setBody>
    <to uri="jdbc:dataSource?useHeadersAsParameters=true"/>
  </route>
</routes>
