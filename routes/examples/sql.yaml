# Writes two fields of each JSON message of the topic "stock" to a table in the ledger's database.
# With baton.topics.stock.transactional=true, that happens exactly once. Copy this file into the
# folder baton.routes, and create the table:
#
#   CREATE TABLE stock_moves (msg_id VARCHAR(255) PRIMARY KEY, sku VARCHAR(255), quantity INT)
#
# A message looks like {"item": {"sku": "A-1"}, "quantity": 3}.
- route:
    id: stock-to-sql
    from:
      uri: direct:stock
      steps:
        - setVariable:
            name: sku
            jsonpath: $.item.sku
        - unmarshal:
            json: {}
        # Each :#${...} is a bound value. With toD, it would become part of the statement.
        - to: >-
            sql:INSERT INTO stock_moves (msg_id, sku, quantity)
            VALUES (:#${header.msgID}, :#${variable.sku}, :#${body[quantity]})
