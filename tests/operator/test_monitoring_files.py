"""The alert rules, the dashboards and the docs agree with the metrics and with each other."""

import json
import re
import subprocess
from typing import get_args

import pytest
import yaml
from jsonschema import Draft7Validator

from deploy.grafana import FOLDER, dashboard_files
from stream_app.engine.records import Reason
from stream_app.process.event import LIFECYCLE_SPELLINGS
from stream_app.streaming.metric_names import METRICS
from stream_app.web.case_view import CaseView
from stream_app.web.query import PARAMETERS, VIEWS


@pytest.fixture(scope="module")
def read(root):
    return lambda path: (root / path).read_text()


@pytest.fixture(scope="module")
def rules(read):
    groups = yaml.safe_load(read("deploy/prometheus/rules.yml"))["groups"]
    return [rule for group in groups for rule in group["rules"]]


@pytest.fixture(scope="module")
def rule_tests(root):
    return sorted((root / "deploy" / "prometheus" / "tests").glob("*.yml"))


def test_promtool_accepts_the_configuration_and_passes_the_rules(root, program, rule_tests):
    settings = root / "deploy" / "prometheus" / "prometheus.yml"
    subprocess.run([program("promtool"), "check", "config", settings], check=True)
    subprocess.run([program("promtool"), "test", "rules", *rule_tests], check=True)


def test_each_alert_fires_in_a_test_and_has_a_runbook_entry(read, rules, rule_tests):
    alerts = {rule["alert"]: rule["annotations"]["runbook"] for rule in rules if "alert" in rule}
    tests = [test for path in rule_tests for test in yaml.safe_load(path.read_text())["tests"]]
    fired = {each["alertname"] for test in tests for each in test["alert_rule_test"] if "exp_alerts" in each}
    assert fired == set(alerts)
    entries = re.findall(r"^## (\w+)$", read("docs/runbook.md"), re.MULTILINE)
    assert alerts == {entry: f"docs/runbook.md#{entry.lower()}" for entry in entries}


def test_the_rules_use_only_metrics_that_exist(rules):
    used = set(re.findall(r"(?<!:)\bcasecast_\w+", " ".join(rule["expr"] for rule in rules)))
    assert {re.sub("_(sum|count)$", "", name) for name in used} <= {metric.name for metric in METRICS}


def test_the_committed_dashboards_are_those_that_the_code_writes():
    assert {path.name: path.read_text() for path in FOLDER.iterdir()} == dashboard_files(), "make dashboards"


def test_the_docs_list_each_metric_with_its_type_and_labels(read):
    rows = re.findall(r"^\| `(casecast_\w+)` \| (\w+) \|(.*?)\|", read("docs/monitoring.md"), re.MULTILINE)
    assert [(name, kind, tuple(re.findall(r"\w+", labels))) for name, kind, labels in rows] == [
        (metric.name, metric.kind, metric.labels) for metric in METRICS
    ]


def test_the_docs_name_each_parameter_view_member_and_reason(read):
    for page, names in {
        "worklist": (*PARAMETERS, *VIEWS, *CaseView.__struct_fields__),
        "topics": (*get_args(Reason), *json.loads(read("docs/schemas/prediction.json"))["properties"]),
    }.items():
        assert [name for name in names if f"`{name}`" not in read(f"docs/{page}.md")] == []


def test_the_schemas_list_what_the_engine_knows(read):
    def choices(schema, member):
        return set(json.loads(read(f"docs/schemas/{schema}.json"))["properties"][member]["enum"])

    assert choices("dead-letter-headers", "reason") == set(get_args(Reason))
    assert choices("event", "lifecycle") - {None} == {name.lower() for name in LIFECYCLE_SPELLINGS if name}


def test_the_examples_in_the_docs_keep_to_the_schemas(read):
    examples = re.findall(r"```json\n(.*?)```", read("docs/topics.md"), re.DOTALL)
    for message, example in zip(("event", "prediction", "alert"), examples, strict=True):
        Draft7Validator(json.loads(read(f"docs/schemas/{message}.json"))).validate(json.loads(example))
