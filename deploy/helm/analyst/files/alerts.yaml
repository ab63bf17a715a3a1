groups:
  - name: analyst
    rules:
      - alert: AnalystDown
        expr: absent(analyst_backlog)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No API replica can read the database, or none is scraped.
          runbook: docs/runbook.md#analystdown
      - alert: AnalystNoWorkers
        expr: max by (namespace) (analyst_backlog) unless max by (namespace) (analyst_worker_slots)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is running.
          runbook: docs/runbook.md#analystnoworkers
      - alert: AnalystNATSDisconnected
        expr: min by (namespace) (analyst_nats_connected) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A process cannot reach NATS, so queued work may not start.
          runbook: docs/runbook.md#analystnatsdisconnected
      - alert: AnalystBacklogOld
        expr: max by (namespace) (analyst_backlog_age_seconds) > 600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: An investigation has been queued for more than ten minutes.
          runbook: docs/runbook.md#analystbacklogold
      - alert: AnalystOutage
        expr: sum by (namespace, code) (rate(analyst_outage_waits_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Investigations keep waiting for the model or the warehouse.
          runbook: docs/runbook.md#analystoutage
      - alert: AnalystInvestigationsFailing
        # Users' own SQL fails all day, and is no fault of the service.
        expr: |
          (sum by (namespace) (increase(analyst_investigation_failures_total{code!~"query_.*"}[15m])) > 3)
            / sum by (namespace) (increase(analyst_investigations_total[15m])) > 0.1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: More than a tenth of investigations fail.
          runbook: docs/runbook.md#analystinvestigationsfailing
      - alert: AnalystLeasesLost
        expr: sum by (namespace) (increase(analyst_lost_leases_total[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Workers keep dying or freezing.
          runbook: docs/runbook.md#analystleaseslost
      - alert: AnalystPanics
        expr: sum by (namespace) (increase(analyst_panics_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A fault of ours has failed an investigation or a request.
          runbook: docs/runbook.md#analystpanics
      - alert: AnalystQueriesTimingOut
        expr: |
          (sum by (namespace, warehouse) (increase(analyst_warehouse_queries_total{outcome="timed_out"}[30m])) > 3)
            / sum by (namespace, warehouse) (increase(analyst_warehouse_queries_total[30m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than a tenth of queries time out.
          runbook: docs/runbook.md#analystqueriestimingout
      - alert: AnalystUntracedFigures
        expr: |
          (sum by (namespace) (increase(analyst_answers_total{quality="untraced"}[1h])) > 10)
            / sum by (namespace) (increase(analyst_answers_total[1h])) > 0.2
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: More than a fifth of answers have a figure that is in no result.
          runbook: docs/runbook.md#analystuntracedfigures
      - alert: AnalystSchedulesLate
        expr: max by (namespace) (analyst_schedule_delay_seconds) > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A schedule has been due for more than ten minutes.
          runbook: docs/runbook.md#analystscheduleslate
      - alert: AnalystDeliveriesFailing
        expr: |
          max by (namespace) (analyst_outbox_age_seconds) > 1800
            or sum by (namespace) (increase(analyst_delivery_attempts_total{status="failed"}[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A delivery has waited for half an hour, or has been given up.
          runbook: docs/runbook.md#analystdeliveriesfailing
      - alert: AnalystSlackDisconnected
        expr: max by (namespace) (analyst_slack_connected) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No process is connected to Slack, so questions asked there are lost.
          runbook: docs/runbook.md#analystslackdisconnected
