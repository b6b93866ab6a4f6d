# An onException holds for all the routes in its file.
- onException: # here
    exception: [java.io.IOException]
    handled: { constant: "true" }
    steps:
      - to: log:handled
- route:
    from:
      uri: direct:handled
      steps:
        - throwException: { exceptionType: java.io.IOException, message: down }
