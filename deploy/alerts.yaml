# Prometheus alert rules. Test a change with: promtool test rules deploy/alerts.test.yaml
# Every node reports a topic's gauges for the whole topic, so they are combined by max, not by sum.
groups:
  - name: baton
    rules:
      - alert: BatonBatchParked
        expr: max by (topic) (baton_parked) > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "Parked batches in {{ $labels.topic }}: {{ $value }}. The console shows their errors."

      - alert: BatonBacklogOld
        expr: max by (topic) (baton_oldest_waiting_seconds) > 600
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "A message in {{ $labels.topic }} has waited {{ $value | humanizeDuration }}."

      - alert: BatonWorkHeldUp
        expr: max by (topic) (baton_problems) > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "Work is held up in {{ $labels.topic }}. The console and /actuator/health say why."

      # Each node judges its own handler, so this one is not combined.
      - alert: BatonHandlerDown
        expr: baton_handler_up == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "The handler of {{ $labels.topic }} is down on {{ $labels.instance }}."

      - alert: BatonDeadMessages
        expr: max by (topic) (baton_in_dead_queue) > 0
        for: 2m
        labels:
          severity: info
        annotations:
          summary: "Messages in the dead queue of {{ $labels.topic }}: {{ $value }}."

      # Every topic seen within a day, less those that are consumed. So it also fires for a topic
      # whose gauge is NaN or whose nodes are all gone, and for a day after you remove a topic.
      - alert: BatonNoConsumer
        expr: group by (topic) (last_over_time(baton_consuming[1d])) unless on (topic) baton_consuming == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "No node is known to consume {{ $labels.topic }}."

      - alert: BatonNoNode
        expr: absent(baton_consuming)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "No node is scraped. All are down, or the scrape's address or token is wrong."

      # Without its database a node reports NaN, which ends the first two alerts. This one stays.
      - alert: BatonNodeNotReady
        expr: baton_ready == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} takes no work of {{ $labels.topic }}. /actuator/health says why."
