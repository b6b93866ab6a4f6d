# A user's route that fails by itself, whenever the service does not answer 200.
- route:
    id: users-route
    from:
      uri: direct:users-route
      steps:
        - to:
            uri: "{{service.url}}"
            parameters:
              throwExceptionOnFailure: false
        - filter:
            simple: "${header.CamelHttpResponseCode} != 200"
            steps:
              - throwException:
                  exceptionType: java.lang.IllegalStateException
                  message: Out of stock
