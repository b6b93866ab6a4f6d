# On node "a" it waits for a database lock, in a socket read that no interrupt can end.
- route:
    id: hang-on-a
    from:
      uri: direct:hang-on-a
      steps:
        - choice:
            when:
              - simple: "${header.batonNode} == 'a'"
                steps:
                  - setBody:
                      constant: "SELECT 1 FROM pg_advisory_xact_lock_shared(7)"
                  - to: "jdbc:dataSource"
            otherwise:
              steps:
                - to: "{{service.url}}"
