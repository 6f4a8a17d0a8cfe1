"""What every area's tests share: the public logs, real servers, and the rule that CI skips nothing."""

import os
import shutil
import uuid
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from deploy.services import Kafka, MissingProgram, Redis

# The same examples on every run, and no failure because the machine is busy.
settings.register_profile(
    "repeatable", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("repeatable")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    return _fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_a_skip_in_ci((yield))


def _fail_a_skip_in_ci(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure in CI. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def data(pytestconfig):
    """The folder that holds logs/ and exports/."""
    folder = Path(os.environ.get("CASECAST_DATA") or pytestconfig.rootpath.parent / "shared")
    if not (folder / "logs").is_dir():
        pytest.skip(f"the public logs are not in {folder}/logs; set CASECAST_DATA")
    return folder


@pytest.fixture(scope="session")
def program():
    """Gives the path of an installed program, or skips the test."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def start_server(tmp_path_factory):
    """Starts a `Kafka` or a `Redis` on free ports, or skips the test. It is killed when the tests end."""
    servers = []

    def start(kind, **options):
        try:
            servers.append(kind(tmp_path_factory.mktemp(kind.__name__.lower()), **options).start())
        except MissingProgram as missing:
            pytest.skip(str(missing))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture(scope="session")
def broker(start_server):
    """HOST:PORT of a Kafka that the tests share. CASECAST_TEST_BROKER names one that is already running."""
    return os.environ.get("CASECAST_TEST_BROKER") or start_server(Kafka).address


@pytest.fixture(scope="session")
def redis_url(start_server):
    return start_server(Redis).url


@pytest.fixture
def name():
    """A process name that no other test has, to keep topics and keys apart on the shared servers."""
    return f"test-{uuid.uuid4().hex[:8]}"
