# The standalone node's defaults. Flags, variables and your own application.yaml override them.
spring:
  application.name: baton
  main.banner-mode: "off"
  datasource:
    # "retry:" reopens the file when a handler's timeout interrupts a thread that is reading it.
    # The database must outlive the JVM's shutdown hooks, since a clean stop still writes to it.
    url: "jdbc:h2:retry:./data/baton;DB_CLOSE_ON_EXIT=FALSE;DB_CLOSE_DELAY=-1"
  # Baton migrates its own tables, under its own history. Turn this on for migrations of yours.
  flyway.enabled: false
  # Its filter would run at each of Camel's many checks of a log level.
  autoconfigure.exclude: org.springframework.boot.actuate.autoconfigure.metrics.LogbackMetricsAutoConfiguration
  sql.init.mode: never
  mvc.problemdetails.enabled: true
  # The console comes first, and then Spring Boot's own places.
  web.resources.static-locations: classpath:/baton/static/,classpath:/META-INF/resources/,classpath:/resources/,classpath:/static/,classpath:/public/
  mvc.formcontent.filter.enabled: false # It would read a corrected body as a form.
  servlet.multipart.enabled: false # A posted message is passed on as it is.
server:
  address: 127.0.0.1
  # Most clients send the whole body before they read, and would see a reset in place of a 413.
  tomcat.max-swallow-size: 128MB
camel:
  main:
    name: baton
    jmx-enabled: true
    shutdown-timeout: 10
    # RouteFiles loads the routes. Camel would add whatever it finds on the class path.
    routes-include-pattern: "false"
  # A stopped route fails a call at once, and Baton waits without counting an attempt.
  component.direct.block: false
management:
  endpoints.web.exposure.include: health,prometheus
  endpoint.health:
    show-details: always
    probes.enabled: true
    group.readiness.include: readinessState,baton
  # The indicator "baton" reports both servers without opening a connection for each probe.
  health:
    db.enabled: false
    rabbit.enabled: false
    camel.enabled: false
    diskspace.enabled: false
  # These apply once management.otlp.tracing.endpoint is set.
  tracing:
    sampling.probability: 1.0 # For a message that brings no trace along.
    baggage.enabled: false # A producer's header "baggage" reaches the handler as it is.
logging.pattern.correlation: "%X{baton}" # The topic and ids, on what a handler logs.
logging.structured.json.customizer: io.baton.app.LogFields
logging.level:
  com.zaxxer.hikari: error
  org.flywaydb: error
  org.apache.camel.component.http.HttpComponent: warn
  org.apache.camel.impl.engine.DefaultShutdownStrategy: warn
  org.apache.camel.support.LifecycleStrategySupport: warn
  org.apache.catalina: warn
  org.springframework.web.servlet.DispatcherServlet: warn
  # It repeats each error that Baton reports, and tells of each idle session that MySQL has closed.
  org.mariadb.jdbc.message.server.ErrorPacket: error
  # These report each attempt that a certificate fails. The outage says it once.
  com.rabbitmq.client.impl.SocketFrameHandler: "off"
  org.postgresql.ssl.PGjdbcHostnameVerifier: "off"
  org.mariadb.jdbc.plugin.tls: "off"
  # These report, with a stack trace, each rollback that an outage cuts off.
  org.springframework.transaction.support.TransactionTemplate: "off"
  org.springframework.jdbc.support.JdbcTransactionManager: "off"
  # Each of these would repeat the report of a failed start, one with a stack trace.
  org.apache.camel.impl.engine.AbstractCamelContext: "off"
  org.springframework.boot.autoconfigure.logging: warn
  org.springframework.boot.web.servlet.context: error
  org.springframework.context.annotation: error
