# Each alert is quiet after an hour with no more than a blip, and fires after a second hour of trouble.
rule_files: [helm/analyst/files/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - series: analyst_backlog
        values: 0x60 stale
    alert_rule_test:
      - {alertname: AnalystDown, eval_time: 1h}
      - alertname: AnalystDown
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No API replica can read the database, or none is scraped.
              runbook: docs/runbook.md#analystdown
  - interval: 1m
    input_series:
      - series: analyst_backlog{namespace="a"}
        values: 0x120
      - series: analyst_worker_slots{namespace="a"}
        values: 64x60 stale
    alert_rule_test:
      - {alertname: AnalystNoWorkers, eval_time: 1h}
      - alertname: AnalystNoWorkers
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: critical, namespace: a}
            exp_annotations:
              summary: No worker is running.
              runbook: docs/runbook.md#analystnoworkers
  - interval: 1m
    input_series:
      - series: analyst_nats_connected{pod="a"}
        values: 1x120
      - series: analyst_nats_connected{pod="b"}
        values: 1x50 0 0 1x8 0x60
    alert_rule_test:
      - {alertname: AnalystNATSDisconnected, eval_time: 1h}
      - alertname: AnalystNATSDisconnected
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A process cannot reach NATS, so queued work may not start.
              runbook: docs/runbook.md#analystnatsdisconnected
  - interval: 1m
    input_series:
      - series: analyst_backlog_age_seconds
        values: 500x60 700x60
    alert_rule_test:
      - {alertname: AnalystBacklogOld, eval_time: 1h}
      - alertname: AnalystBacklogOld
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: An investigation has been queued for more than ten minutes.
              runbook: docs/runbook.md#analystbacklogold
  - interval: 1m
    input_series:
      - series: analyst_outage_waits_total{code="model_unavailable"}
        values: 0x55 9x5 10+1x60
    alert_rule_test:
      - {alertname: AnalystOutage, eval_time: 1h}
      - alertname: AnalystOutage
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning, code: model_unavailable}
            exp_annotations:
              summary: Investigations keep waiting for the model or the warehouse.
              runbook: docs/runbook.md#analystoutage
  - interval: 1m
    input_series:
      - series: analyst_investigations_total
        values: 0+10x120
      - series: analyst_investigation_failures_total{code="query_failed"}
        values: 0+5x120
      - series: analyst_investigation_failures_total{code="model_rejected"}
        values: 0x60 2+2x60
    alert_rule_test:
      - {alertname: AnalystInvestigationsFailing, eval_time: 1h}
      - alertname: AnalystInvestigationsFailing
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: More than a tenth of investigations fail.
              runbook: docs/runbook.md#analystinvestigationsfailing
  - interval: 1m
    input_series:
      - series: analyst_lost_leases_total
        values: 0x50 64x10 65+1x60
    alert_rule_test:
      - {alertname: AnalystLeasesLost, eval_time: 1h}
      - alertname: AnalystLeasesLost
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Workers keep dying or freezing.
              runbook: docs/runbook.md#analystleaseslost
  - interval: 1m
    input_series:
      - series: analyst_warehouse_queries_total{warehouse="default",outcome="ok"}
        values: 0+20x120
      - series: analyst_warehouse_queries_total{warehouse="default",outcome="timed_out"}
        values: 0+1x60 65+5x60
    alert_rule_test:
      - {alertname: AnalystQueriesTimingOut, eval_time: 1h}
      - alertname: AnalystQueriesTimingOut
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning, warehouse: default}
            exp_annotations:
              summary: More than a tenth of queries time out.
              runbook: docs/runbook.md#analystqueriestimingout
  - interval: 1m
    input_series:
      - series: analyst_answers_total{quality="checked"}
        values: 0+10x120
      - series: analyst_answers_total{quality="untraced"}
        values: 0+1x60 70+10x60
    alert_rule_test:
      - {alertname: AnalystUntracedFigures, eval_time: 1h}
      - alertname: AnalystUntracedFigures
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: More than a fifth of answers have a figure that is in no result.
              runbook: docs/runbook.md#analystuntracedfigures
  - interval: 1m
    input_series:
      - series: analyst_panics_total
        values: 0x115 1x5
    alert_rule_test:
      - {alertname: AnalystPanics, eval_time: 1h}
      - alertname: AnalystPanics
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A fault of ours has failed an investigation or a request.
              runbook: docs/runbook.md#analystpanics
  - interval: 1m
    input_series:
      - series: analyst_schedule_delay_seconds
        values: 200x60 260+60x60
    alert_rule_test:
      - {alertname: AnalystSchedulesLate, eval_time: 1h}
      - alertname: AnalystSchedulesLate
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A schedule has been due for more than ten minutes.
              runbook: docs/runbook.md#analystscheduleslate
  - interval: 1m
    input_series:
      - series: analyst_outbox_age_seconds
        values: 60x60 120+60x60
    alert_rule_test:
      - {alertname: AnalystDeliveriesFailing, eval_time: 1h}
      - alertname: AnalystDeliveriesFailing
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A delivery has waited for half an hour, or has been given up.
              runbook: docs/runbook.md#analystdeliveriesfailing
  - interval: 1m
    input_series:
      - series: analyst_delivery_attempts_total{status="failed"}
        values: 0x115 1x5
    alert_rule_test:
      - {alertname: AnalystDeliveriesFailing, eval_time: 1h}
      - alertname: AnalystDeliveriesFailing
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A delivery has waited for half an hour, or has been given up.
              runbook: docs/runbook.md#analystdeliveriesfailing
  - interval: 1m
    input_series:
      - series: analyst_slack_connected{pod="a"}
        values: 0x120
      - series: analyst_slack_connected{pod="b"}
        values: 1x60 0x60
    alert_rule_test:
      - {alertname: AnalystSlackDisconnected, eval_time: 1h}
      - alertname: AnalystSlackDisconnected
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No process is connected to Slack, so questions asked there are lost.
              runbook: docs/runbook.md#analystslackdisconnected
