# The alerts that take hours or days, in longer steps.
rule_files: [../rules.yml]
evaluation_interval: 30m

tests:
  - name: silence against the week before
    interval: 5m
    input_series:
      - { series: 'casecast_events_total{process="busy"}', values: 0+50x24 }
      - { series: 'casecast_events_total{process="asleep"}', values: 0x24 }
      - { series: 'casecast_events_total{process="gone"}', values: 0x24 }
      - { series: 'casecast_last_input_timestamp_seconds{process="busy"}', values: _x2025 604800x15 }
      - { series: 'casecast_last_input_timestamp_seconds{process="asleep"}', values: _x2025 604800x15 }
      - { series: 'casecast_last_input_timestamp_seconds{process="gone"}', values: _x2025 180000x15 }
    alert_rule_test:
      - eval_time: 170h
        alertname: CasecastFeedSilent
        exp_alerts:
          - exp_labels: { severity: warning, process: busy }
            exp_annotations:
              summary: busy has had no event for 2h 0m 0s
              runbook: docs/runbook.md#casecastfeedsilent
          - exp_labels: { severity: warning, process: gone }
            exp_annotations:
              summary: gone has had no event for 5d 0h 0m 0s
              runbook: docs/runbook.md#casecastfeedsilent

  - name: forecasts drift
    interval: 5m
    input_series:
      - { series: 'casecast_forecast_error_seconds_count{process="off"}', values: 0+10x96 }
      - { series: 'casecast_forecast_error_seconds_sum{process="off"}', values: 0+2000x96 }
      - { series: 'casecast_forecasts_in_range_total{process="off"}', values: 0+5x96 }
      - { series: 'casecast_training_error_seconds{process="off"}', values: 100x96 }
      - { series: 'casecast_training_ratio{process="off", measure="range_coverage"}', values: 0.8x96 }
      - { series: 'casecast_forecast_error_seconds_count{process="fine"}', values: 0+10x96 }
      - { series: 'casecast_forecast_error_seconds_sum{process="fine"}', values: 0+1400x96 }
      - { series: 'casecast_forecasts_in_range_total{process="fine"}', values: 0+7x96 }
      - { series: 'casecast_training_error_seconds{process="fine"}', values: 100x96 }
      - { series: 'casecast_training_ratio{process="fine", measure="range_coverage"}', values: 0.8x96 }
      - { series: 'casecast_forecast_error_seconds_count{process="few"}', values: 0+1x96 }
      - { series: 'casecast_forecast_error_seconds_sum{process="few"}', values: 0+900x96 }
      - { series: 'casecast_forecasts_in_range_total{process="few"}', values: 0x96 }
      - { series: 'casecast_training_error_seconds{process="few"}', values: 100x96 }
      - { series: 'casecast_training_ratio{process="few", measure="range_coverage"}', values: 0.8x96 }
    alert_rule_test:
      - { eval_time: 6h, alertname: CasecastErrorDrift }
      - eval_time: 8h
        alertname: CasecastErrorDrift
        exp_alerts:
          - exp_labels: { severity: info, process: "off" }
            exp_annotations:
              summary: "off: first forecasts are 2.0 times as far off as in training"
              runbook: docs/runbook.md#casecasterrordrift
      - eval_time: 8h
        alertname: CasecastAccuracyDrift
        exp_alerts:
          - exp_labels: { severity: info, process: "off", measure: range_coverage }
            exp_annotations:
              summary: "off: range_coverage is 0.30 worse than in training"
              runbook: docs/runbook.md#casecastaccuracydrift

  - name: warnings drift
    interval: 5m
    input_series:
      - { series: 'casecast_closed_cases_total{process="worse", sla="missed", warned="true"}', values: 0+10x96 }
      - { series: 'casecast_closed_cases_total{process="worse", sla="missed", warned="false"}', values: 0+10x96 }
      - { series: 'casecast_closed_cases_total{process="worse", sla="met", warned="true"}', values: 0+30x96 }
      - { series: 'casecast_training_ratio{process="worse", measure="alert_precision"}', values: 0.6x96 }
      - { series: 'casecast_training_ratio{process="worse", measure="late_missed"}', values: 0.3x96 }
      - { series: 'casecast_closed_cases_total{process="better", sla="missed", warned="true"}', values: 0+10x96 }
      - { series: 'casecast_closed_cases_total{process="better", sla="missed", warned="false"}', values: 0x96 }
      - { series: 'casecast_training_ratio{process="better", measure="alert_precision"}', values: 0.6x96 }
      - { series: 'casecast_training_ratio{process="better", measure="late_missed"}', values: 0.3x96 }
    alert_rule_test:
      - eval_time: 8h
        alertname: CasecastAccuracyDrift
        exp_alerts:
          - exp_labels: { severity: info, process: worse, measure: alert_precision }
            exp_annotations:
              summary: "worse: alert_precision is 0.35 worse than in training"
              runbook: docs/runbook.md#casecastaccuracydrift
          - exp_labels: { severity: info, process: worse, measure: late_missed }
            exp_annotations:
              summary: "worse: late_missed is 0.20 worse than in training"
              runbook: docs/runbook.md#casecastaccuracydrift

  - name: new activities
    interval: 5m
    input_series:
      - { series: 'casecast_events_total{process="changed"}', values: 0+100x24 }
      - { series: 'casecast_unseen_activity_events_total{process="changed"}', values: 0+25x24 }
      - { series: 'casecast_events_total{process="same"}', values: 0+100x24 }
      - { series: 'casecast_unseen_activity_events_total{process="same"}', values: 0+4x24 }
    alert_rule_test:
      - eval_time: 2h
        alertname: CasecastUnseenActivities
        exp_alerts:
          - exp_labels: { severity: info, process: changed }
            exp_annotations:
              summary: "changed: 25% of events are of activities new to the model"
              runbook: docs/runbook.md#casecastunseenactivities
