spring:
  datasource.url: jdbc:postgresql://localhost/orders
  sql.init.mode: always
baton:
  topics:
    orders:
      # The listener's row and the message's finish commit together.
      transactional: true
