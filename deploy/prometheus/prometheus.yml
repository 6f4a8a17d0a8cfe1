global:
  scrape_interval: 5s # Grafana's data source states the same
  evaluation_interval: 15s

rule_files: [rules.yml]

scrape_configs:
  - job_name: casecast
    # Compose answers a service's name with the address of each of its containers.
    dns_sd_configs:
      - names: [worker]
        type: A
        port: 6066
        refresh_interval: 5s
