"""The Grafana dashboards, as code. `make dashboards` writes their JSON to dashboards/."""

import json
from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from deploy.grafana import model, process, service

FOLDER = Path(__file__).with_name("dashboards")


def dashboard_files() -> dict[str, str]:
    """The JSON that belongs in each file."""
    dashboards = {"service": service.DASHBOARD, "process": process.DASHBOARD, "model": model.DASHBOARD}
    return {
        f"{name}.json": json.dumps(dashboard, cls=JSONEncoder, indent=2, sort_keys=True) + "\n"
        for name, dashboard in dashboards.items()
    }
