from deploy.grafana import FOLDER, dashboard_files

for name, text in dashboard_files().items():
    (FOLDER / name).write_text(text)
