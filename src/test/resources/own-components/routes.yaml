- beans:
    - name: own
      type: org.springframework.jdbc.datasource.DriverManagerDataSource
      properties:
        url: jdbc:h2:mem:own
    - name: sql
      type: org.apache.camel.component.sql.SqlComponent
      properties:
        dataSource: "#bean:own"
    - name: spring-rabbitmq
      type: org.apache.camel.component.springrabbit.SpringRabbitMQComponent
- route:
    from:
      uri: direct:database
      steps:
        - to: sql:SELECT DATABASE()?outputType=SelectOne
- route:
    from:
      uri: direct:publish
      steps:
        - to: spring-rabbitmq:out?routingKey=k
