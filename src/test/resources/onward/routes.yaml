- beans:
    - name: bodies
      type: org.apache.camel.processor.aggregate.GroupedBodyAggregationStrategy
    - name: otherBroker
      type: org.springframework.amqp.rabbit.connection.CachingConnectionFactory
      properties:
        host: "{{spring.rabbitmq.host}}"
        port: "{{other.port}}"
        virtualHost: "{{spring.rabbitmq.virtual-host}}"
        username: "{{spring.rabbitmq.username}}"
        password: "{{spring.rabbitmq.password}}"
- route:
    from:
      uri: direct:aggregate
      steps:
        - aggregate:
            correlationExpression: { header: batchNo }
            aggregationStrategy: bodies
            completionSize: 10
            steps:
              - to: log:group
- route:
    from:
      uri: direct:breaker
      steps:
        - circuitBreaker:
            resilience4jConfiguration:
              minimumNumberOfCalls: 2
              slidingWindowSize: 2
              waitDurationInOpenState: 1
              permittedNumberOfCallsInHalfOpenState: 1
            steps:
              - to: "{{breaker.url}}"
- route:
    from:
      uri: direct:stock-then-service
      steps:
        - to: direct:stock
        - marshal:
            json: {}
        - to: "{{stock.url}}"
