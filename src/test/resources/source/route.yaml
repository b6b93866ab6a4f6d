# A handler that costs little: it only logs what it was given.
- route:
    id: cheap
    from:
      uri: direct:cheap
      steps:
        - log: "Took ${header.msgID}."
