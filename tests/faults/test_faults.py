"""The fault suite's short run. `make faults` is the long one."""

import pytest

from benchmarks.faults.stage import REDIS_SETTINGS
from benchmarks.faults.trial import Plan, run
from benchmarks.rig.traffic import sample_bundle
from deploy.services import Kafka, Redis


@pytest.fixture(scope="module")
def servers(start_server):
    own = start_server(Kafka), start_server(Redis, settings=REDIS_SETTINGS)
    yield own
    for server in own:
        server.kill()


@pytest.fixture
def bundle(pytestconfig):
    return pytestconfig.rootpath / "models" / "sample-auto"


def assert_clean_after_real_work(verdict):
    assert verdict.is_clean, verdict
    assert all(tally.expected for tally in verdict.outputs.values()), verdict
    assert verdict.outputs["predictions"].repeated, "no fault struck a batch in hand"


def test_a_replay_loses_nothing_and_invents_nothing(servers, bundle, tmp_path):
    faults = [
        "kill -9 after step 1",
        "Redis killed, loses writes",
        "kill -9 after step 2",
        "Redis out of memory",
        "kill -9 after step 3",
        "frozen after step 3",
        "broker killed",
        "kill -9 after step 4",
        "Redis restarts",
        "kill -9 within step 4",
        "Redis emptied, rebuilt",
        "kill -9 after step 6",
    ]
    verdict = run(Plan(faults, events=12_000), *servers, bundle, tmp_path).verdict
    assert_clean_after_real_work(verdict)
    assert all(tally.expected for tally in verdict.stored.values()), verdict


def test_nor_does_a_live_clock(servers, tmp_path):
    faults = ["Redis goes back unseen", "kill -9 after step 5", "a worker joins, one leaves"]
    bundle = sample_bundle(tmp_path / "model", "average", "live")
    outcome = run(Plan(faults, events=4_000, clock="live"), *servers, bundle, tmp_path)
    assert_clean_after_real_work(outcome.verdict)


def test_without_the_version_check_the_suite_fails(servers, bundle, tmp_path):
    plan = Plan(["Redis goes back unseen"], events=3_000, checks_versions=False)
    verdict = run(plan, *servers, bundle, tmp_path).verdict
    assert not verdict.is_clean
    # Which of the two suffers depends on whether the lost cases were still in a worker's cache.
    harmed = verdict.stored["cases"], verdict.outputs["predictions"]
    assert any(tally.missing or tally.wrong for tally in harmed), verdict
