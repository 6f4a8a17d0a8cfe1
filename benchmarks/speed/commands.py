"""Timing a whole `casecast` command, and the files that commands are timed on."""

import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import polars as pl

from benchmarks.rig.usage import usage
from benchmarks.rig.workers import CASECAST
from benchmarks.speed.workloads import CACHE, ROOT, Source
from stream_app.logs.read import read_table


def timed(*arguments: object) -> dict[str, float]:
    """Wall and CPU seconds, start-up included, and peak megabytes."""
    with TemporaryFile("w+") as output:
        started, peak = time.monotonic(), 0
        command = [*CASECAST, *map(str, arguments)]
        child = subprocess.Popen(command, cwd=ROOT, stdout=output, stderr=output)
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            # Not `ru_maxrss`, which starts from the size of this process.
            with suppress(KeyError):
                peak = usage(child.pid).peak_bytes
            time.sleep(0.01)
        wall, (_, child.returncode, used) = time.monotonic() - started, ended
        if child.returncode:
            output.seek(0)
            raise RuntimeError(f"casecast {arguments[0]} failed:\n{output.read()[-2000:]}")
    return {"wall": wall, "cpu": used.ru_utime + used.ru_stime, "megabytes": peak / 1e6}


def as_csv(source: Source, copies: int) -> Path:
    """All of a log's columns, with its rows repeated under new case ids."""
    kept = CACHE / f"{source.stem}-x{copies}.csv"
    if not kept.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        rows, case = read_table(source.path).cells, pl.col(source.process().log.case).cast(pl.String)
        draft = kept.with_suffix(".draft")
        pl.concat([rows.with_columns(case + f"-{copy}") for copy in range(copies)]).write_csv(draft)
        draft.rename(kept)
    return kept
