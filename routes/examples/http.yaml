# Posts each message of the topic "orders" to a service that wants a token.
# Copy this file into the folder baton.routes, and set orders.url and orders.token,
# for instance as the variables ORDERS_URL and ORDERS_TOKEN.
- route:
    id: orders-to-http
    from:
      uri: direct:orders
      steps:
        - setHeader:
            name: Authorization
            constant: "Bearer {{orders.token}}"
        - to:
            uri: "{{orders.url}}"
            parameters:
              # This service answers 409 to an order that it already has.
              okStatusCodeRange: "200-299,409-409"
