<routes>
  <route>
    <from uri="direct:write"/>
    <to uri="jdbc:dataSource"/>
  </route>
  <route>
    <from uri="seda:queued"/>
    <to uri="direct:write"/>
  </route>
  <route>
    <from uri="direct:commits"/>
    <to uri="jdbc:dataSource?resetAutoCommit=true"/>
  </route>
  <route>
    <from uri="direct:threads"/>
    <to uri="direct:write"/>
    <threads/>
    <to uri="direct:write"/>
  </route>
  <route>
    <from uri="direct:tap"/>
    <wireTap uri="direct:write"/>
  </route>
  <route>
    <from uri="direct:parallel"/>
    <split parallelProcessing="true">
      <simple>${body}</simple>
      <to uri="jdbc:dataSource"/>
    </split>
  </route>
  <route>
    <from uri="direct:choice"/>
    <choice>
      <when>
        <header>now</header>
        <to uri="direct:write"/>
      </when>
      <otherwise>
        <to uri="seda:queued"/>
      </otherwise>
    </choice>
  </route>
  <route>
    <from uri="direct:sound"/>
    <wireTap uri="log:audit"/>
    <to uri="direct:write"/>
    <filter>
      <header>again</header>
      <to uri="direct:sound"/>
    </filter>
  </route>
  <route>
    <from uri="direct:sql-tap"/>
    <wireTap uri="direct:sql" description="on purpose"/>
  </route>
  <route>
    <from uri="direct:sql"/>
    <to uri="sql:INSERT INTO names VALUES (:#${header.msgID})"/>
  </route>
  <route>
    <from uri="direct:sql-batch"/>
    <setBody><simple>${list(a,b)}</simple></setBody>
    <enrich><constant>sql:INSERT INTO names VALUES (#)?batch=true</constant></enrich>
  </route>
  <route>
    <from uri="direct:timed-breaker"/>
    <circuitBreaker>
      <resilience4jConfiguration timeoutEnabled="true"/>
      <to uri="direct:sql"/>
    </circuitBreaker>
  </route>
  <route>
    <from uri="direct:placeholder-breaker"/>
    <circuitBreaker>
      <resilience4jConfiguration timeoutEnabled="{{timed:true}}"/>
      <to uri="direct:sql"/>
    </circuitBreaker>
  </route>
</routes>
