rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: A parked batch alerts once, also if one node has lost the database
    interval: 1m
    input_series:
      - {series: 'baton_parked{topic="orders", instance="a"}', values: 0 2x5 0}
      - {series: 'baton_parked{topic="orders", instance="b"}', values: 0 2x5 0}
      - {series: 'baton_parked{topic="orders", instance="c"}', values: NaN NaN NaN NaN NaN NaN NaN NaN}
    alert_rule_test:
      - {alertname: BatonBatchParked, eval_time: 2m, exp_alerts: []}
      - alertname: BatonBatchParked
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: warning, topic: orders}
            exp_annotations:
              summary: "Parked batches in orders: 2. The console shows their errors."
      - {alertname: BatonBatchParked, eval_time: 7m, exp_alerts: []}

  - name: The leader's old backlog alerts, whatever a standby says
    interval: 1m
    input_series:
      - {series: 'baton_oldest_waiting_seconds{topic="orders", instance="a"}', values: 0+60x15}
      - {series: 'baton_oldest_waiting_seconds{topic="orders", instance="b"}', values: 0x15}
    alert_rule_test:
      - {alertname: BatonBacklogOld, eval_time: 10m, exp_alerts: []}
      - alertname: BatonBacklogOld
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, topic: orders}
            exp_annotations:
              summary: "A message in orders has waited 15m 0s."

  - name: One consumer is enough, and a short gap is no alert
    interval: 1m
    input_series:
      - {series: 'baton_consuming{topic="orders", instance="a"}', values: 1 0 1 1 1 0x5}
      - {series: 'baton_consuming{topic="orders", instance="b"}', values: 0x10}
    alert_rule_test:
      - {alertname: BatonNoConsumer, eval_time: 1m, exp_alerts: []}
      - {alertname: BatonNoConsumer, eval_time: 4m, exp_alerts: []}
      - alertname: BatonNoConsumer
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, topic: orders}
            exp_annotations:
              summary: "No node is known to consume orders."
      - {alertname: BatonNoNode, eval_time: 8m, exp_alerts: []}

  - name: A topic's nodes vanish while another topic's stay
    interval: 1m
    input_series:
      - {series: 'baton_consuming{topic="orders", instance="a"}', values: 1 1 stale}
      - {series: 'baton_consuming{topic="mail", instance="b"}', values: 1x120}
    alert_rule_test:
      - alertname: BatonNoConsumer
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: critical, topic: orders}
            exp_annotations:
              summary: "No node is known to consume orders."
      - {alertname: BatonNoNode, eval_time: 2h, exp_alerts: []}

  - name: No node was ever scraped
    interval: 1m
    alert_rule_test:
      - alertname: BatonNoNode
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No node is scraped. All are down, or the scrape's address or token is wrong."

  - name: The database is away
    interval: 1m
    input_series:
      - {series: 'baton_consuming{topic="orders", instance="a"}', values: 1 NaN NaN NaN NaN}
      - {series: 'baton_ready{topic="orders", instance="a"}', values: 1 0x3}
    alert_rule_test:
      - alertname: BatonNoConsumer
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, topic: orders}
            exp_annotations:
              summary: "No node is known to consume orders."
      - alertname: BatonNodeNotReady
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: warning, topic: orders, instance: a}
            exp_annotations:
              summary: "a takes no work of orders. /actuator/health says why."

  - name: One node knows of a problem, and messages have died
    interval: 1m
    input_series:
      - {series: 'baton_problems{topic="orders", instance="a"}', values: 0 1x4}
      - {series: 'baton_problems{topic="orders", instance="b"}', values: 0x5}
      - {series: 'baton_problems{topic="quiet", instance="a"}', values: 0 1 0x3}
      - {series: 'baton_in_dead_queue{topic="orders", instance="a"}', values: 0 3x4}
    alert_rule_test:
      - alertname: BatonWorkHeldUp
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: warning, topic: orders}
            exp_annotations:
              summary: "Work is held up in orders. The console and /actuator/health say why."
      - alertname: BatonDeadMessages
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: info, topic: orders}
            exp_annotations:
              summary: "Messages in the dead queue of orders: 3."

  - name: One node's handler stays down, and another's comes back
    interval: 1m
    input_series:
      - {series: 'baton_handler_up{topic="orders", instance="a"}', values: 1 0x4}
      - {series: 'baton_handler_up{topic="orders", instance="b"}', values: 1 0 1x3}
    alert_rule_test:
      - alertname: BatonHandlerDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: warning, topic: orders, instance: a}
            exp_annotations:
              summary: "The handler of orders is down on a."
