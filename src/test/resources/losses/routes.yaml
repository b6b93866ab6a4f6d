# Each route is a handler. Its work is "direct:work", which always fails. A line that ends in
# "# here" must be warned of, and LossesTest runs the route to see that the warning is true.
- beans:
    - name: keepsFirst
      type: org.apache.camel.processor.aggregate.GroupedBodyAggregationStrategy
    - name: ids
      type: org.apache.camel.support.processor.idempotent.MemoryIdempotentRepository
- route:
    from:
      uri: direct:work
      steps:
        - throwException: { exceptionType: java.io.IOException, message: down }
- route:
    from:
      uri: seda:work
      steps:
        - to: direct:work
- route:
    from:
      uri: direct:aggregate
      steps:
        - aggregate: # here
            correlationExpression: { constant: all }
            aggregationStrategy: keepsFirst
            completionSize: 100
            steps:
              - to: direct:work
- route:
    from:
      uri: direct:resequence
      steps:
        - resequence: # here
            header: batonPosition
            steps:
              - to: direct:work
- route:
    from:
      uri: direct:wireTap
      steps:
        - wireTap: { uri: "direct:work" } # here
- route:
    from:
      uri: direct:onCompletion
      steps:
        - onCompletion: # here
            steps:
              - to: direct:work
        - to: log:done
- route:
    from:
      uri: direct:seda
      steps:
        - to: seda:work # here
- route:
    from:
      uri: direct:sample
      steps:
        - sample: # here
            messageFrequency: 100
        - to: direct:work
- route:
    from:
      uri: direct:doCatch
      steps:
        - doTry:
            steps:
              - to: direct:work
            doCatch: # here
              - exception: [java.io.IOException]
                steps:
                  - to: log:caught
- route: # here
    errorHandler:
      deadLetterChannel: { deadLetterUri: "log:dead" }
    from:
      uri: direct:deadLetterChannel
      steps:
        - throwException: { exceptionType: java.io.IOException, message: down }
- route: # here
    routeConfigurationId: forgiving
    from:
      uri: direct:sharedChannel
      steps:
        - throwException: { exceptionType: java.io.IOException, message: down }
- route:
    from:
      uri: direct:onFallback
      steps:
        - circuitBreaker: # here
            steps:
              - to: direct:work
            onFallback:
              steps:
                - to: log:fallback
- route:
    from:
      uri: direct:ignoreException
      steps:
        - circuitBreaker: # here
            resilience4jConfiguration: { ignoreException: [java.io.IOException] }
            steps:
              - to: direct:work
- route:
    from:
      uri: direct:splitStrategy
      steps:
        - split: # here
            constant: "a,b"
            aggregationStrategy: keepsFirst
            steps:
              - filter:
                  simple: "${body} == 'b'"
                  steps:
                    - to: direct:work
- route:
    from:
      uri: direct:multicastTimeout
      steps:
        - multicast: # here
            parallelProcessing: true
            timeout: 20
            steps:
              - to: log:quick
              - pipeline:
                  steps:
                    - delay: { constant: 60000 }
                    - to: direct:work
- route:
    from:
      uri: direct:rollbackInSplit
      steps:
        - split:
            constant: "a,b"
            steps:
              - rollback: { markRollbackOnly: true } # here
- route:
    from:
      uri: direct:aggregateOnException
      steps:
        - enrich: # here
            expression: { constant: "direct:work" }
            aggregationStrategy: keepsFirst
            aggregateOnException: true
- route:
    from:
      uri: direct:ignoreInvalid
      steps:
        - toD: { uri: "htp:${header.msgID}", ignoreInvalidEndpoint: true } # here
- route:
    from:
      uri: direct:noRecipient
      steps:
        - recipientList: { header: nobody } # here
- route:
    from:
      uri: direct:noAddress
      steps:
        - toD: "${header.nobody}" # here
- route:
    from:
      uri: direct:noConsumer
      steps:
        - to: direct:nobody?failIfNoConsumers=false&block=false # here
- route:
    from:
      uri: direct:status
      steps:
        - to: "{{failing.url}}?throwExceptionOnFailure=false" # here
- route:
    from:
      uri: direct:fileExists
      steps:
        - to: file:{{folder}}?fileName=taken&fileExist=Ignore # here
- route:
    from:
      uri: direct:mock
      steps:
        - to: mock:work # here
- route:
    from:
      uri: direct:indirect
      steps:
        - choice:
            when:
              - simple: "${body} == null"
                steps:
                  - to: log:empty
            otherwise:
              steps:
                - toD: direct:beyond-${header.msgID}
- route:
    from:
      uri: direct:beyond-m-1
      steps:
        - wireTap: { uri: "direct:work" } # here
- route:
    from:
      uri: direct:idempotentConsumer
      steps:
        - idempotentConsumer: # here
            header: msgID
            idempotentRepository: ids
            removeOnFailure: false
            steps:
              - to: direct:work
- route:
    from:
      uri: direct:accepted
      steps:
        - wireTap: { uri: "direct:work", description: "Statistics, lost on purpose" }

# These fail when their work does, so they get no warning.
- route:
    from:
      uri: direct:sound-seda
      steps:
        - to: seda:work?waitForTaskToComplete=Always
- route:
    from:
      uri: direct:sound-threads
      steps:
        - threads: {}
        - to: direct:work
- route:
    from:
      uri: direct:sound-delay
      steps:
        - delay: { constant: 1, asyncDelayed: true }
        - throttle: { constant: 100, asyncDelayed: true }
        - to: direct:work
- route:
    from:
      uri: direct:sound-split
      steps:
        - split:
            constant: "a,b,c"
            parallelProcessing: true
            steps:
              - filter:
                  simple: "${body} == 'a'"
                  steps:
                    - to: direct:work
- route:
    from:
      uri: direct:sound-multicast
      steps:
        - multicast:
            steps:
              - to: direct:work
              - to: log:second
- route:
    from:
      uri: direct:sound-recipients
      steps:
        - recipientList: { constant: "direct:work,log:second" }
- route:
    from:
      uri: direct:sound-slip
      steps:
        - routingSlip: { constant: "direct:work,log:second" }
- route:
    from:
      uri: direct:sound-validated
      steps:
        - validate: { simple: "${header.nobody} != null" }
        - toD: "${header.nobody}"
- route:
    from:
      uri: direct:sound-enrich
      steps:
        - enrich:
            expression: { constant: "seda:work" }
            aggregationStrategy: keepsFirst
- route:
    from:
      uri: direct:sound-failover
      steps:
        - loadBalance:
            failoverLoadBalancer: {}
            steps:
              - to: direct:work
              - to: direct:work
- route:
    from:
      uri: direct:sound-loop
      steps:
        - loop:
            constant: 2
            copy: true
            steps:
              - to: direct:work
- route:
    from:
      uri: direct:sound-rethrow
      steps:
        - doTry:
            steps:
              - to: direct:work
            doCatch:
              - exception: [java.io.IOException]
                steps:
                  - throwException: { exceptionType: java.io.IOException, message: again }
- route:
    from:
      uri: direct:sound-finally
      steps:
        - doTry:
            steps:
              - to: direct:work
            doFinally:
              steps:
                - to: log:finally
- route:
    from:
      uri: direct:sound-breaker
      steps:
        - circuitBreaker:
            resilience4jConfiguration: { minimumNumberOfCalls: 2, slidingWindowSize: 2 }
            steps:
              - to: direct:work
        - to: log:after
