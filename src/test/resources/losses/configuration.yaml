- routeConfiguration:
    id: forgiving
    errorHandler:
      deadLetterChannel: { deadLetterUri: "log:dead" }
