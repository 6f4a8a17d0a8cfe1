"""Two real workers during a replay, as Prometheus, the worklist and a subscriber see them."""

import json
import math
import os
import subprocess
import sys
import threading
import time
import uuid
from collections import Counter
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from string import Template
from types import SimpleNamespace

import pytest
import yaml
from confluent_kafka.admin import NewTopic
from jsonschema import Draft7Validator

from deploy.grafana import FOLDER
from deploy.stack import Prometheus
from stream_app.streaming.metric_names import METRICS
from tests.operator import truth
from tests.operator.cases import NOW, event
from tests.operator.client import Client
from tests.streaming.stack import Stack, by_id, until

_REPLAY_SPEED = 23 * 86_400 / 4
_NEW_ACTIVITY = 'Ask "legal" \\ twice'
_MAY_BE_ZERO = {"Lag", "Lag by partition", "Rebalances"}


@pytest.fixture(scope="module")
def live(root, broker, redis_url, program, invoice_rows, tmp_path_factory):
    """The stack after a paced replay, in which a producer also sent three odd records."""
    program("prometheus")
    folder, name = tmp_path_factory.mktemp("live"), f"test-{uuid.uuid4().hex[:8]}"
    invoice_rows.write_csv(folder / "invoices.csv")
    with closing(Stack(name, broker, redis_url, root / "models" / "sample-auto", folder)) as stack:
        workers = [stack.worker("--clock", "replay") for _ in range(2)]
        with Prometheus(folder / "prometheus", [worker.port for worker in workers], every="250ms") as server:
            live = SimpleNamespace(stack=stack, workers=workers, prometheus=Client(server.port))
            wait_for_partitions(live, [3, 3])
            live.began = time.time()
            stack.run("replay", folder / "invoices.csv", "--speed", _REPLAY_SPEED)
            _send_odd_records(stack)
            stack.settle()
            live.predictions, live.alerts = stack.messages("predictions"), stack.messages("alerts")
            until(lambda: value(live, "sum(casecast_predictions_total)") == len(by_id(live.predictions)))
            yield live


def _send_odd_records(stack):
    producer, topic = stack.producer(), stack.topic("events")
    producer.produce(topic, b"{not json", b"key")
    for partition in (0, 1):  # at least one is not the case's own
        producer.produce(topic, event("ODD-1", _NEW_ACTIVITY, NOW), partition=partition)
    assert producer.flush(30) == 0


def ask(live, expression, kind="query", **parameters):
    answer = live.prometheus.get(f"/api/v1/{kind}", query=expression, **parameters)
    assert answer.status == 200, answer.text
    return answer.json["data"]["result"]


def values(live, expression):
    """By their labels' values, in the order of the labels' names."""
    results = ask(live, expression)
    return {tuple(v for _, v in sorted(each["metric"].items())): float(each["value"][1]) for each in results}


def value(live, expression):
    return values(live, expression).get(())


def wait_for_partitions(live, shares):
    until(lambda: list(values(live, "casecast_owned_partitions").values()) == shares, seconds=120)


def test_the_counters_equal_what_was_sent_and_published(live, invoice_rows):
    assert value(live, "sum(casecast_events_total)") == invoice_rows.height + 2
    assert value(live, "sum(casecast_latency_seconds_count)") == invoice_rows.height + 2
    assert value(live, "sum(casecast_unseen_activity_events_total)") == 2
    assert value(live, "sum(casecast_forwarded_records_total)") in (1, 2)
    assert values(live, "sum by (reason) (casecast_dead_letters_total) > 0") == {("not_json",): 1}
    assert values(live, "sum by (status, type) (casecast_alerts_total) > 0") == Counter(
        (alert["status"], alert["type"]) for alert in by_id(live.alerts).values()
    )
    assert values(live, "sum by (basis, trigger) (casecast_predictions_total) > 0") == Counter(
        ("closed" if each["closed"] else each["basis"], each["trigger"])
        for each in by_id(live.predictions).values()
    )


def test_live_accuracy_is_what_the_messages_show(live):
    closed = list(truth.closed_cases(live.predictions, live.alerts))
    warnings = [case["warning"] for case in closed if case["late"] and case["warning"] is not None]
    assert len(warnings) > 10
    for name, expected in {
        "forecast_error_seconds_count": len(closed),
        "forecast_error_seconds_sum": sum(case["error"] for case in closed),
        "forecasts_in_range_total": sum(case["in_range"] for case in closed),
        "warning_time_ratio_count": len(warnings),
        "warning_time_ratio_sum": sum(warnings),
    }.items():
        assert value(live, f"sum(casecast_{name})") == pytest.approx(expected), name
    assert values(live, "sum by (sla, warned) (casecast_closed_cases_total) > 0") == Counter(
        ("missed" if case["late"] else "met", str(case["warning"] is not None).lower()) for case in closed
    )


def test_promtool_accepts_the_metrics_and_each_is_there(live, program):
    text = Client(live.workers[0].port).get("/metrics").body
    subprocess.run([program("promtool"), "check", "metrics"], input=text, check=True)
    for metric in METRICS:
        suffix = "_count" if metric.kind in ("histogram", "summary") else ""
        found = ask(live, metric.name + suffix)
        assert {frozenset(each["metric"]) for each in found} == {
            frozenset(["__name__", "job", "instance", "process", *metric.labels])
        }


def test_each_worker_serves_the_cases_of_all(live):
    for worker in live.workers:
        listed = {case["case_id"]: case["standing"] for case in Client(worker.port).cases(view="all")}
        assert listed == {
            case_id: case["standing"]
            for case_id, case in truth.open_cases(live.predictions, live.alerts).items()
        }


def test_the_case_gauges_are_true_after_a_worker_is_lost_and_after_it_returns(live):
    cases = truth.open_cases(live.predictions, live.alerts).values()
    standings = Counter((case["standing"],) for case in cases)
    states = Counter(
        (case["standing"], case["state"] if case["basis"] == "state" else "(other)") for case in cases
    )
    assert len(standings) == 3

    def check(shares):
        wait_for_partitions(live, shares)
        assert values(live, "sum by (standing) (casecast_open_cases)") == standings
        assert values(live, "sum by (standing, state) (casecast_state_cases)") == states

    check([3, 3])
    live.workers[1].freeze()
    try:
        check([6])
    finally:
        live.workers[1].thaw()
    check([3, 3])


@pytest.mark.parametrize("dashboard", ["service", "process", "model"])
def test_every_dashboard_query_has_data(live, dashboard):
    now = time.time()
    whole = f"{math.ceil(now - live.began) + 1}s"
    variables = {"process": live.stack.name, "__range": whole, "__rate_interval": whole, "window": whole}
    for panel in json.loads((FOLDER / f"{dashboard}.json").read_text())["panels"]:
        largest = 0
        for target in panel["targets"]:
            expression = Template(target["expr"]).substitute(variables)
            if target["instant"]:
                points = [each["value"] for each in ask(live, expression)]
            else:
                results = ask(live, expression, "query_range", start=live.began, end=now, step=0.5)
                points = [point for each in results for point in each["values"]]
            numbers = [float(number) for _, number in points]
            assert numbers, expression
            assert all(map(math.isfinite, numbers)), expression
            largest = max(largest, *numbers)
        assert largest > 0 or panel["title"] in _MAY_BE_ZERO, panel["title"]


def test_real_messages_keep_to_the_asyncapi_document(live, root):
    document = yaml.safe_load((root / "docs" / "asyncapi.yaml").read_text())
    messages = document["components"]["messages"]

    def validator(message, part):
        schema = messages[message][part]
        if "$ref" in schema:
            # Stricter than readers should be, so that no member goes undocumented.
            schema = json.loads((root / "docs" / schema["$ref"]).read_text()) | {
                "additionalProperties": False
            }
        Draft7Validator.check_schema(schema)
        return Draft7Validator(schema)

    def headers(record):
        return {name: text.decode() for name, text in record.headers()}

    topics = {
        role: channel["address"].format(name=live.stack.name)
        for role, channel in document["channels"].items()
    }
    assert topics == {
        role: live.stack.topic(role) for role in ("events", "predictions", "alerts", "dead-letters")
    }
    records = {role: live.stack.records(role) for role in topics}
    (letter,) = records["dead-letters"]
    assert (letter.key(), letter.value()) == (b"key", b"{not json")
    validator("deadLetter", "headers").validate(headers(letter))
    internal = validator("internal", "headers")
    for record in (record for record in records["events"] if record.headers()):
        internal.validate(headers(record))
    replayed = [each for each in records["events"] if not each.headers() and each.key() not in (None, b"key")]
    for message, found in [
        ("event", replayed),
        ("prediction", records["predictions"]),
        ("alert", records["alerts"]),
    ]:
        schema = validator(message, "payload")
        assert len(found) > 100
        for record in found[:: len(found) // 1_000 + 1]:
            schema.validate(payload := json.loads(record.value()))
            assert record.key().decode() == payload["case_id"]


def test_the_subscriber_forwards_each_alert_once_through_a_failing_webhook(live, root, tmp_path):
    received, refused = [], []

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self):
            alert = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            (received if refused else refused).append((self.path, self.headers["Idempotency-Key"], alert))
            self.send_response(204 if received else 503)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    # As after a worker's crash, the topic repeats some alerts. One partition keeps their order.
    alerts, topic = live.alerts[:30], live.stack.topic("repeats")
    live.stack.admin.create_topics([NewTopic(topic, 1)])[topic].result()
    producer = live.stack.producer()
    for alert in [*alerts[:20], *alerts[10:]]:
        producer.produce(topic, json.dumps(alert))
    assert producer.flush(30) == 0
    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        command = [sys.executable, root / "examples" / "forward_alerts.py", live.stack.broker, topic]
        environment = os.environ | {"WEBHOOK_URL": f"http://127.0.0.1:{server.server_port}/hook?key=1"}
        with subprocess.Popen(command, cwd=tmp_path, env=environment) as subscriber:
            try:
                until(lambda: len(received) >= len(alerts) or subscriber.poll())
            finally:
                subscriber.kill()
                server.shutdown()
    assert received == [("/hook?key=1", alert["id"], alert) for alert in alerts]
