# Each alert has an entry in docs/runbook.md, and a test in tests/.
groups:
  - name: casecast-service
    rules:
      - alert: CasecastNoWorkers
        expr: absent(casecast_model_info)
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: No worker answers, so no forecast or alert is being made
          runbook: docs/runbook.md#casecastnoworkers

      - alert: CasecastWorkerDown
        expr: up{job="casecast"} == 0
        for: 3m
        labels: { severity: warning }
        annotations:
          summary: "The worker at {{ $labels.instance }} does not answer"
          runbook: docs/runbook.md#casecastworkerdown

      - alert: CasecastWorkerStalled
        expr: time() - casecast_last_progress_timestamp_seconds > 60
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The worker at {{ $labels.instance }} has made no progress for {{ $value | humanizeDuration }}"
          runbook: docs/runbook.md#casecastworkerstalled

      - alert: CasecastLagGrowing
        expr: |
          sum by (process) (casecast_lag_records) > 1000
          > sum by (process) (casecast_lag_records offset 5m)
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.process }} is {{ $value | humanize }} records behind, and falling further"
          runbook: docs/runbook.md#casecastlaggrowing

      # Offices are silent at night, so an hour that was as quiet a week ago is let pass, for up to four days.
      - alert: CasecastFeedSilent
        expr: |
          (
            time() - max by (process) (casecast_last_input_timestamp_seconds) > 3600
            unless sum by (process) (increase(casecast_events_total[1h] offset 1w)) < 10
          )
          or time() - max by (process) (casecast_last_input_timestamp_seconds) > 4 * 86400
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.process }} has had no event for {{ $value | humanizeDuration }}"
          runbook: docs/runbook.md#casecastfeedsilent

      - alert: CasecastFeedNeverStarted
        expr: |
          sum by (process) (casecast_owned_partitions) > 0
          unless max by (process) (casecast_last_input_timestamp_seconds)
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.process }} has never had an event"
          runbook: docs/runbook.md#casecastfeedneverstarted

      - alert: CasecastDeadLetters
        expr: sum by (process, reason) (increase(casecast_dead_letters_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.process }} is refusing records as {{ $labels.reason }}"
          runbook: docs/runbook.md#casecastdeadletters

  # A week evens out the days. Each measure exists only once 100 cases or events stand behind it.
  - name: casecast-model
    interval: 1m
    rules:
      - record: process:casecast_closed_cases:increase7d
        expr: sum by (process, sla, warned) (increase(casecast_closed_cases_total[7d]))

      - record: process:casecast_scored_cases:increase7d
        expr: sum by (process) (increase(casecast_forecast_error_seconds_count[7d]))

      - record: process:casecast_live_ratio:7d
        labels: { measure: range_coverage }
        expr: |
          sum by (process) (increase(casecast_forecasts_in_range_total[7d]))
          / (process:casecast_scored_cases:increase7d >= 100)

      - record: process:casecast_live_ratio:7d
        labels: { measure: alert_precision }
        expr: |
          sum by (process) (process:casecast_closed_cases:increase7d{sla="missed", warned="true"})
          / (sum by (process) (process:casecast_closed_cases:increase7d{warned="true"}) >= 100)

      - record: process:casecast_live_ratio:7d
        labels: { measure: late_missed }
        expr: |
          sum by (process) (process:casecast_closed_cases:increase7d{sla="missed", warned="false"})
          / (sum by (process) (process:casecast_closed_cases:increase7d{sla="missed"}) >= 100)

      - alert: CasecastErrorDrift
        expr: |
          sum by (process) (increase(casecast_forecast_error_seconds_sum[7d]))
          / (process:casecast_scored_cases:increase7d >= 100)
          / max by (process) (casecast_training_error_seconds)
          > 1.5
        for: 6h
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.process }}: first forecasts are {{ $value | printf \"%.1f\" }} times as far off as in training"
          runbook: docs/runbook.md#casecasterrordrift

      - alert: CasecastAccuracyDrift
        expr: |
          max by (process, measure) (casecast_training_ratio{measure!="late_missed"})
          - process:casecast_live_ratio:7d > 0.15
          or
          process:casecast_live_ratio:7d
          - max by (process, measure) (casecast_training_ratio{measure="late_missed"}) > 0.15
        for: 6h
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.process }}: {{ $labels.measure }} is {{ $value | printf \"%.2f\" }} worse than in training"
          runbook: docs/runbook.md#casecastaccuracydrift

      - alert: CasecastUnseenActivities
        expr: |
          sum by (process) (increase(casecast_unseen_activity_events_total[1d]))
          / (sum by (process) (increase(casecast_events_total[1d])) >= 100)
          > 0.05
        for: 1h
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.process }}: {{ $value | humanizePercentage }} of events are of activities new to the model"
          runbook: docs/runbook.md#casecastunseenactivities
