# Hooks that leave marks which the handler can see.
- route:
    id: stamp
    from:
      uri: direct:stamp
      steps:
        - setHeader: # It has one x for each time that the message came here.
            name: stamps
            simple: "${header.stamps}x"
        - setHeader:
            name: stampedAs
            simple: "${header.batchNo}:${header.msgID}"

- route:
    id: note-origin
    from:
      uri: direct:note-origin
      steps:
        - setHeader:
            name: origin
            simple: "${header.batonExchange} ${header.batonRoutingKey} ${header.batonMessageId} ${header.batonCorrelationId} ${header.batonReplyTo} ${header.batonType} ${header.batonAppId}"

- route:
    id: admit
    from:
      uri: direct:admit
      steps:
        - filter:
            simple: "${header.admit} == 'stop'"
            steps:
              - stop: {}
        - filter:
            simple: "${header.admit} == 'fail'"
            steps:
              - throwException:
                  exceptionType: java.lang.IllegalStateException
                  message: The delivery is not admitted
        - setHeader:
            name: msgID
            simple: "${header.ticket}"
        - setHeader:
            name: admitted
            simple: "${header.admitted}${bodyAs(String)}"

- route:
    id: vet
    from:
      uri: direct:vet
      steps:
        - filter:
            simple: "${bodyAs(String)} contains 'stop'"
            steps:
              - stop: {}
        - filter:
            simple: "${bodyAs(String)} contains 'fail'"
            steps:
              - throwException:
                  exceptionType: java.lang.IllegalStateException
                  message: The message does not pass
        - to: direct:stamp

- route:
    id: alert
    from:
      uri: direct:alert
      steps:
        - setHeader:
            name: failure
            simple: "${exception.message}"
        - to: "{{alerts.url}}"
