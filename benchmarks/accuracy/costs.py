"""What the default model costs: `casecast train` as a user runs it, and inference alone."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.papers.results import public_files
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
        started = time.monotonic()
        command = [_CASECAST, "train", log, "--process", process, "--out", bundle]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        seconds = time.monotonic() - started
        if status:
            raise RuntimeError(f"training on {log} failed")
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
        "seconds": seconds,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "gigabytes": usage.ru_maxrss / 1e6,
        "row_in_batch_us": min(microseconds(_BATCH, 50) for _ in range(3)),
        "one_row_us": min(microseconds(1, 500) for _ in range(3)),
    }


JOBS = {"Sample (simulated)": sample, "Traffic fines": fines}
