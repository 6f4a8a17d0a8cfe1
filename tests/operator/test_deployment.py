"""The compose file as Compose reads it, and the image's commands outside Docker."""

import json
import os
import re
import shutil
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml

from deploy.services import free_port
from tests.operator.client import Client
from tests.operator.image import Image
from tests.streaming.stack import until


@pytest.fixture(scope="module")
def compose(root):
    """Gives the services, under the given variables."""
    standalone = shutil.which("docker-compose") or shutil.which(root / ".venv/compose/bin/docker-compose")
    if shutil.which("docker") and not subprocess.run(["docker", "compose"], capture_output=True).returncode:
        command = ["docker", "compose"]
    else:
        command = [standalone or pytest.skip("Docker Compose is not installed")]

    def services(**variables):
        arguments = [*command, "--env-file", os.devnull, "config", "--format", "json"]
        environment = {"PATH": os.environ["PATH"], **variables}
        return json.loads(subprocess.check_output(arguments, cwd=root, env=environment))["services"]

    return services


def mounts(service):
    return {each["target"]: each["source"] for each in service["volumes"]}


def test_every_port_is_on_loopback_and_workers_can_be_scaled(compose):
    services = compose()
    assert {port["host_ip"] for each in services.values() for port in each.get("ports", ())} == {"127.0.0.1"}
    assert not {"ports", "container_name"} & set(services["worker"])


def test_every_server_has_a_health_check_and_a_volume(compose):
    for name, service in compose().items():
        if "image" in service:
            assert service["healthcheck"]["test"], name
            assert "volume" in [each["type"] for each in service["volumes"]], name
        assert all(Path(each["source"]).exists() for each in service["volumes"] if each["type"] == "bind")


def test_the_services_find_each_other(compose, root):
    def settings(path):
        return yaml.safe_load((root / "deploy" / path).read_text())

    services = compose()
    [discovery] = settings("prometheus/prometheus.yml")["scrape_configs"][0]["dns_sd_configs"]
    assert discovery["names"] == ["worker"]
    assert f"CASECAST_HTTP=0.0.0.0:{discovery['port']}" in (root / "Dockerfile").read_text()
    source = urlsplit(settings("grafana/provisioning/datasources/prometheus.yml")["datasources"][0]["url"])
    assert services[source.hostname]["ports"][0]["target"] == source.port
    provider = settings("grafana/provisioning/dashboards/casecast.yml")["providers"][0]
    assert mounts(services["grafana"])[provider["options"]["path"]] == str(root / "deploy/grafana/dashboards")
    broker = services["worker"]["environment"]["CASECAST_BROKER"]
    assert f"://{broker}," in services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    tested = re.search(
        r"kafka_2.13</artifactId>\s*<version>(.+?)<", (root / "deploy/services/pom.xml").read_text()
    )
    assert services["kafka"]["image"] == f"apache/kafka:{tested[1]}"


def test_one_variable_serves_another_bundle_live_and_without_the_replay(compose, root):
    services = compose(CASECAST_MODEL="models/sample-aets")
    assert (
        mounts(services["worker"])
        == mounts(services["worklist"])
        == {"/model": str(root / "models/sample-aets")}
    )
    assert services["worker"]["command"][-2:] == ["--clock", "live"]
    replay = services["replay"]
    assert b"not replayed" in subprocess.check_output(unescaped(replay["command"]), env=replay["environment"])


def unescaped(command):
    return [word.replace("$$", "$") for word in command]


def files_under(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_image_runs_the_stack_without_torch_or_compiling(
    compose, root, broker, redis_url, name, tmp_path
):
    services, image = compose(), Image(root, tmp_path)
    (tmp_path / "model").symlink_to(mounts(services["worker"])["/model"])
    assert not list((tmp_path / "opt").glob("casecast/lib/*/site-packages/torch"))
    token, ports = "0123456789abcdef", {service: free_port() for service in ("worker", "worklist", "replay")}
    here = {"CASECAST_BROKER": broker, "CASECAST_REDIS": redis_url, "CASECAST_NAME": name}

    def open_cases():
        assert [each.poll() for each in containers] == [None] * len(containers)
        with suppress(ConnectionError):
            answer = Client(ports["worklist"]).get("/api/cases", {"Authorization": f"Bearer {token}"})
            return answer.json["counts"]["all"]

    with ExitStack() as running:
        containers = []
        for service, port in ports.items():
            own = {"CASECAST_HTTP": f"127.0.0.1:{port}", "CASECAST_HTTP_TOKEN": token}
            variables = services[service]["environment"] | here | own
            containers.append(
                running.enter_context(image.start(unescaped(services[service]["command"]), variables))
            )
            running.callback(containers[-1].kill)
            if service != "replay":  # one at a time, since here they share /tmp
                until(lambda port=port: containers[-1].poll() is not None or image.is_healthy(port), 180)
        until(open_cases, 180)
        containers[0].terminate()
        assert containers[0].wait(10) == 0
    assert not image.is_healthy(ports["worker"])
    compiled = files_under(tmp_path / "opt" / "compiled")
    package = tmp_path / "source" / "stream_app"
    loops = [path for path in package.rglob("*.py") if re.search(r"^@kernel", path.read_text(), re.M)]
    assert {path.stem for path in loops} == {path.name.partition(".")[0] for path in compiled} != set()
    assert files_under(tmp_path / "tmp" / "compiled") == compiled
