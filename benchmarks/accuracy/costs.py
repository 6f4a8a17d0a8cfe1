"""What the default model costs: `casecast train` as a user runs it, and inference alone."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.papers.results import public_files
from benchmarks.rig.usage import usage
from stream_app.forecast.bundle import load_bundle
from stream_app.logs.read import read_log
from stream_app.training.examples import collect_examples

_CASECAST = Path(sys.executable).with_name("casecast")
_SAMPLE_PROCESS = Path(__file__).parents[2] / "models" / "sample.toml"
_BATCH = 2_000


def sample() -> dict:
    with TemporaryDirectory() as folder:
        log = Path(folder) / "sample.csv"
        log.write_bytes(subprocess.run([_CASECAST, "sample"], capture_output=True, check=True).stdout)
        return _costs(log, _SAMPLE_PROCESS)


def fines() -> dict:
    return _costs(*public_files("road_traffic_fines.xes.gz"))


def _costs(log: Path, process: Path) -> dict:
    with TemporaryDirectory() as bundle:
        training = _run([_CASECAST, "train", log, "--process", process, "--out", bundle])
        model = load_bundle(bundle)
    events = read_log(log, model.process)
    events = events.of_cases(events.case_ids()[-_BATCH:])
    moments = collect_examples(events, model.process, model.vocabulary, model.states).moments

    def microseconds(size: int, repeats: int) -> float:
        started = time.process_time()
        for start in range(repeats):
            model.forecast(moments.take(slice(start, start + size)))
        return (time.process_time() - started) / repeats / size * 1e6

    return {
        **training,
        "row_in_batch_us": min(microseconds(_BATCH, 50) for _ in range(3)),
        "one_row_us": min(microseconds(1, 500) for _ in range(3)),
    }


def _run(command: list) -> dict:
    """Usage is watched from outside, since the peak that `wait4` gives starts at the parent's."""
    started, child = time.monotonic(), subprocess.Popen(command, stdout=subprocess.DEVNULL)
    while child.poll() is None:
        with suppress(KeyError):  # it has just exited
            used = usage(child.pid)
        time.sleep(0.02)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    seconds = time.monotonic() - started
    return {"seconds": seconds, "cpu_seconds": used.cpu_seconds, "gigabytes": used.peak_bytes / 1e9}


JOBS = {"Sample (simulated)": sample, "Traffic fines": fines}
