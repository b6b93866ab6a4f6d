<routes>
  <route>
    <from uri="direct:publish"/>
    <to uri="spring-rabbitmq:out?routingKey=k"/>
  </route>
  <route>
    <from uri="seda:later?pollTimeout=20"/>
    <to uri="direct:publish"/>
  </route>
  <route id="baton.redelivered.delivery">
    <from uri="direct:redelivered"/>
    <onException>
      <exception>java.lang.Exception</exception>
      <redeliveryPolicy maximumRedeliveries="2" redeliveryDelay="0"/>
    </onException>
    <to uri="spring-rabbitmq:out?routingKey=k"/>
  </route>
  <route id="baton.caught.delivery">
    <from uri="direct:caught"/>
    <doTry>
      <throwException exceptionType="java.io.IOException" message="first"/>
      <doCatch>
        <exception>java.io.IOException</exception>
        <to uri="log:caught"/>
      </doCatch>
    </doTry>
    <to uri="direct:publish"/>
  </route>
  <route id="baton.continued.delivery">
    <from uri="direct:continued"/>
    <onException>
      <exception>java.lang.ArithmeticException</exception>
      <continued><constant>true</constant></continued>
      <to uri="log:continued"/>
    </onException>
    <throwException exceptionType="java.lang.ArithmeticException" message="first"/>
    <to uri="direct:publish"/>
  </route>
  <route id="baton.failing.delivery">
    <from uri="direct:failing"/>
    <errorHandler>
      <deadLetterChannel deadLetterUri="direct:retry" deadLetterHandleNewException="false"/>
    </errorHandler>
    <throwException exceptionType="java.io.IOException" message="first"/>
  </route>
  <route id="baton.failing.retry">
    <from uri="direct:retry"/>
    <errorHandler><noErrorHandler/></errorHandler>
    <to uri="direct:alert"/>
  </route>
  <route>
    <from uri="direct:alert"/>
    <errorHandler><noErrorHandler/></errorHandler>
    <to uri="spring-rabbitmq:alerts?routingKey=k"/>
  </route>
</routes>
