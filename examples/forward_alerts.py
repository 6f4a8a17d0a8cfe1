"""Forward a process's alerts to a webhook, and drop those that it has already had.

WEBHOOK_URL=https://example.org/hook python examples/forward_alerts.py 127.0.0.1:9092 invoices.alerts
"""

import json
import os
import sqlite3
import sys
import time
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

from kafka import KafkaConsumer


def forward(broker: str, topic: str, url: str) -> None:
    delivered = sqlite3.connect(f"{topic}.sqlite", isolation_level=None)
    delivered.execute("CREATE TABLE IF NOT EXISTS alerts (id TEXT PRIMARY KEY)")
    consumer = KafkaConsumer(
        topic,
        bootstrap_servers=broker,
        group_id=f"{topic}.webhook",
        auto_offset_reset="earliest",
        enable_auto_commit=False,
    )
    while True:
        for records in consumer.poll(timeout_ms=1000, max_records=20).values():
            for record in records:
                alert_id = json.loads(record.value)["id"]
                if not delivered.execute("SELECT 1 FROM alerts WHERE id = ?", [alert_id]).fetchone():
                    post(url, alert_id, record.value)
                    delivered.execute("INSERT INTO alerts VALUES (?)", [alert_id])
        consumer.commit()  # only now, so that a crash loses no alert


def post(url: str, alert_id: str, alert: bytes) -> None:
    """Returns once the webhook has taken it. After a minute of failures, it ends the program."""
    # A crash between the POST and the INSERT sends the alert again; this key lets the receiver tell.
    headers = {"Content-Type": "application/json", "Idempotency-Key": alert_id}
    where = urlsplit(url)
    for pause in (0, 1, 2, 4, 8, 16, 32):
        time.sleep(pause)
        # Not urlopen, which would follow a redirect without the alert and call that success.
        connection = (HTTPSConnection if where.scheme == "https" else HTTPConnection)(
            where.netloc, timeout=10
        )
        try:
            connection.request("POST", where._replace(scheme="", netloc="").geturl() or "/", alert, headers)
            if (answer := connection.getresponse().status) < 300:
                return
            print(f"{alert_id}: the webhook answered {answer}", file=sys.stderr)
        except (OSError, HTTPException) as error:
            print(f"{alert_id}: {error}", file=sys.stderr)
        finally:
            connection.close()
    sys.exit("The webhook keeps failing. A restart goes on from this alert.")


if __name__ == "__main__":
    if len(sys.argv) != 3 or "WEBHOOK_URL" not in os.environ:
        sys.exit(__doc__)
    forward(sys.argv[1], sys.argv[2], os.environ["WEBHOOK_URL"])
