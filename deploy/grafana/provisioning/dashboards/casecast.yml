apiVersion: 1

providers:
  - name: Casecast
    type: file
    folder: Casecast
    options:
      path: /etc/grafana/dashboards
