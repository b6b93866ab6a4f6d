# Publishes each message of the topic "shipments" to the exchange "warehouse", under the routing key
# that its producer used. The message is handled once a queue there has confirmed it.
# Copy this file into the folder baton.routes. The exchange and its queues must exist.
#
# For one fixed key, no route is needed:
#   baton.topics.shipments.handler: spring-rabbitmq:warehouse?routingKey=shipments
- route:
    id: shipments-onward
    from:
      uri: direct:shipments
      steps:
        - setHeader:
            name: CamelSpringRabbitmqRoutingOverrideKey
            header: batonRoutingKey
        - to: spring-rabbitmq:warehouse
