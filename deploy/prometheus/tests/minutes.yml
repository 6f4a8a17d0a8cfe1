# Each test has a process or worker in trouble, and others that come close and must stay quiet.
rule_files: [../rules.yml]
evaluation_interval: 1m

tests:
  - name: the last worker goes
    interval: 1m
    input_series:
      - { series: 'casecast_model_info{process="p", instance="a"}', values: 1x5 stale }
      - { series: 'up{job="casecast", instance="a"}', values: 1x5 0x10 }
      - { series: 'up{job="other", instance="b"}', values: 0x15 }
    alert_rule_test:
      - { eval_time: 8m, alertname: CasecastNoWorkers }
      - { eval_time: 8m, alertname: CasecastWorkerDown }
      - eval_time: 10m
        alertname: CasecastNoWorkers
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No worker answers, so no forecast or alert is being made
              runbook: docs/runbook.md#casecastnoworkers
      - eval_time: 10m
        alertname: CasecastWorkerDown
        exp_alerts:
          - exp_labels: { severity: warning, job: casecast, instance: a }
            exp_annotations:
              summary: The worker at a does not answer
              runbook: docs/runbook.md#casecastworkerdown

  - name: a stall
    interval: 1m
    input_series:
      - { series: 'casecast_last_progress_timestamp_seconds{instance="stuck"}', values: 0+60x2 120x10 }
      - { series: 'casecast_last_progress_timestamp_seconds{instance="working"}', values: 0+60x12 }
    alert_rule_test:
      - { eval_time: 4m, alertname: CasecastWorkerStalled }
      - eval_time: 6m
        alertname: CasecastWorkerStalled
        exp_alerts:
          - exp_labels: { severity: critical, instance: stuck }
            exp_annotations:
              summary: The worker at stuck has made no progress for 4m 0s
              runbook: docs/runbook.md#casecastworkerstalled

  - name: lag
    interval: 1m
    input_series:
      - { series: 'casecast_lag_records{process="growing", partition="0"}', values: 0+300x20 }
      - { series: 'casecast_lag_records{process="growing", partition="1"}', values: 0+200x20 }
      - { series: 'casecast_lag_records{process="draining", partition="0"}', values: 900000-9000x20 }
      - { series: 'casecast_lag_records{process="small", partition="0"}', values: 0+10x20 }
    alert_rule_test:
      - { eval_time: 12m, alertname: CasecastLagGrowing }
      - eval_time: 20m
        alertname: CasecastLagGrowing
        exp_alerts:
          - exp_labels: { severity: warning, process: growing }
            exp_annotations:
              summary: growing is 10k records behind, and falling further
              runbook: docs/runbook.md#casecastlaggrowing

  - name: silence in the first week
    interval: 1m
    input_series:
      - { series: 'casecast_last_input_timestamp_seconds{process="silent"}', values: 0x70 }
      - { series: 'casecast_last_input_timestamp_seconds{process="fed", instance="a"}', values: 0x70 }
      - { series: 'casecast_last_input_timestamp_seconds{process="fed", instance="b"}', values: 0+60x70 }
      - { series: 'casecast_owned_partitions{process="fed"}', values: 6x70 }
      - { series: 'casecast_owned_partitions{process="new"}', values: 6x70 }
      - { series: 'casecast_owned_partitions{process="stalled"}', values: 0x70 }
    alert_rule_test:
      - { eval_time: 59m, alertname: CasecastFeedSilent }
      - { eval_time: 59m, alertname: CasecastFeedNeverStarted }
      - eval_time: 70m
        alertname: CasecastFeedSilent
        exp_alerts:
          - exp_labels: { severity: warning, process: silent }
            exp_annotations:
              summary: silent has had no event for 1h 10m 0s
              runbook: docs/runbook.md#casecastfeedsilent
      - eval_time: 70m
        alertname: CasecastFeedNeverStarted
        exp_alerts:
          - exp_labels: { severity: warning, process: new }
            exp_annotations:
              summary: new has never had an event
              runbook: docs/runbook.md#casecastfeedneverstarted

  - name: one dead letter, then a restart
    interval: 1m
    input_series:
      - { series: 'casecast_dead_letters_total{process="p", reason="bad_time"}', values: 0x4 1x9 0x20 }
      - { series: 'casecast_dead_letters_total{process="p", reason="not_json"}', values: 7x14 0x20 }
    alert_rule_test:
      - eval_time: 16m
        alertname: CasecastDeadLetters
        exp_alerts:
          - exp_labels: { severity: warning, process: p, reason: bad_time }
            exp_annotations:
              summary: p is refusing records as bad_time
              runbook: docs/runbook.md#casecastdeadletters
      - { eval_time: 25m, alertname: CasecastDeadLetters }
