# The broker dead-letters a node's last will when its connection drops, and it arrives here.
- routeTemplate:
    id: baton-failover
    parameters:
      - name: topic
    from:
      uri: "direct:baton.{{topic}}.failover"
      steps:
        - process: # Takes over after one second of silence, in place of a whole lease.
            id: "baton.{{topic}}.take-over"
            ref: batonTakeOver
