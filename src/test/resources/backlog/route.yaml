# Of the batch "long", only the first message goes to the service. The log gets them all.
- route:
    id: cheap
    from:
      uri: direct:cheap
      steps:
        - filter:
            simple: "${header.batchNo} != 'long' || ${header.batonPosition} == 1"
            steps:
              - to: "{{service.url}}"
        - log: "Took ${header.msgID}"
