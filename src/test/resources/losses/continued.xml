<routes>
  <route>
    <from uri="direct:continued"/>
    <onException> <!-- # here -->
      <exception>java.io.IOException</exception>
      <continued><constant>true</constant></continued>
    </onException>
    <throwException exceptionType="java.io.IOException" message="down"/>
  </route>
</routes>
