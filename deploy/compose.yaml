# A broker, a database and two nodes on one host, without TLS. See docs/production.md.
name: baton

x-node: &node
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  depends_on: [broker, database] # For the order of stopping. A starting node waits for both by itself.
  restart: unless-stopped
  stop_grace_period: 90s # The longest handler timeout, and 60 s.
  mem_limit: 1g

x-settings: &settings
  SPRING_RABBITMQ_HOST: broker
  SPRING_RABBITMQ_USERNAME: baton
  SPRING_RABBITMQ_PASSWORD: ${BROKER_PASSWORD:?choose one}
  SPRING_DATASOURCE_URL: jdbc:postgresql://database/baton
  SPRING_DATASOURCE_USERNAME: baton
  SPRING_DATASOURCE_PASSWORD: ${DATABASE_PASSWORD:?choose one}
  BATON_API_TOKEN: ${API_TOKEN:?choose one}
  BATON_MANAGEMENT_URL: http://broker:15672
  BATON_TOPICS_ORDERS_HANDLER: log:orders

services:
  a:
    <<: *node
    environment:
      <<: *settings
      BATON_NODE_ID: a
    ports: ["127.0.0.1:8080:8080"]

  b:
    <<: *node
    environment:
      <<: *settings
      BATON_NODE_ID: b
    ports: ["127.0.0.1:8081:8080"]

  broker:
    image: rabbitmq:4.2-management
    hostname: broker # RabbitMQ files its data under the host's name.
    restart: unless-stopped
    environment:
      RABBITMQ_DEFAULT_USER: baton
      RABBITMQ_DEFAULT_PASS: ${BROKER_PASSWORD:?choose one}
    ports: ["127.0.0.1:5672:5672", "127.0.0.1:15672:15672"]
    volumes: ["broker:/var/lib/rabbitmq"]

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: baton
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?choose one}
    volumes: ["database:/var/lib/postgresql/data"]

volumes:
  broker:
  database:
