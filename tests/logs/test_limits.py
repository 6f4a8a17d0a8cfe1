"""Each file here is small on disk and would take gigabytes to read in full."""

import gzip
import json
import subprocess
import sys
from io import BytesIO

import polars as pl
import pytest

from tests.logs.files import workbook

MEBIBYTE = 1024**2
# The cap is on the heap. It is set after the imports, whose thread pools differ from machine to machine.
READER = """
import json, resource, sys
from stream_app.errors import InputError
from stream_app.logs.read import read_table
import polars as pl
pl.DataFrame({"warm": [2, 1]}).lazy().sort("warm").collect()
used = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (used + 700 * 1024**2,) * 2)
for path in sys.argv[1:]:
    try:
        read_table(path)
        print(json.dumps("read"))
    except InputError as error:
        print(json.dumps(str(error)))
"""


def repeated(start, piece, mebibytes):
    """gzip members may follow one another, so the repeated part is compressed only once."""
    return gzip.compress(start) + gzip.compress(piece * (MEBIBYTE // len(piece))) * mebibytes


def entities():
    levels = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    return f'<!DOCTYPE log [<!ENTITY e0 "ha">{levels}]><log a="&e10;"/>'.encode()


def sparse_events():
    return "".join(f'<event><int key="k{number}" value="1"/></event>' for number in range(50_000)).encode()


def one_string_repeated():
    rows = (f'<row><c r="A{number}" t="s"><v>1</v></c></row>' for number in range(1, 70_000))
    return workbook(["short", "x" * 32_000], Log="".join(rows))


def parquet(columns):
    pl.select(columns).write_parquet(content := BytesIO())
    return content.getvalue()


FILES = {
    "huge.csv.gz": (lambda: repeated(b"a,b,c\n", b"x" * 64, 2049), "at most 2 GiB after decompression"),
    "long.csv.gz": (lambda: repeated(b"a,b,c\n", b"1,2,3\n", 400), "at most 200,000,000 cells"),
    "wide.csv": (lambda: b"a," * 1_001 + b"\n", "at most 1,000 columns"),
    "line.csv.gz": (lambda: repeated(b"a,b,c\n", b"x,", 20), "line 2: expected at most 1,048,576 characters"),
    "row.csv.gz": (lambda: repeated(b"a,b,c\n", b'"x\n",', 20), "at most 1,048,576 characters in a row"),
    "cell.csv": (lambda: b"a,b,c\n1,2," + b"x" * 131_073, "line 2: expected at most 131,072 characters"),
    "cell.jsonl": (
        lambda: b'{"a": "' + b"x" * 131_073 + b'"}',
        "line 1: expected at most 131,072 characters",
    ),
    "deep.jsonl": (lambda: b'{"a":' * 100_000, "recursion limit"),
    "deep.xes.gz": (lambda: repeated(b"<log>", b"<a>", 100), "nested at most 32 deep"),
    "tag.xes.gz": (lambda: repeated(b'<log a="', b"x", 100), "at most 1,048,576 characters in a tag"),
    "cell.xes": (lambda: b'<log><a value="' + b"x" * 131_073 + b'"/></log>', "at most 131,072 characters"),
    "entities.xes": (entities, "no DOCTYPE or entities"),
    "wide.xes": (lambda: b"<log><trace>" + sparse_events() + b"</trace></log>", "at most 1,000 columns"),
    "unusable.csv.gz": (lambda: repeated(b"a,b,c\n" * 50, b"1\n", 50), "at most 1,000,000 unusable rows"),
    "long.parquet": (
        lambda: parquet(pl.repeat(True, 2_000_001).alias(f"c{at}") for at in range(100)),
        "at most 200,000,000 cells",
    ),
    "huge.parquet": (
        lambda: parquet(pl.repeat("x" * 32_000, 70_000).cast(pl.Categorical)),
        "at most 2 GiB after decompression",
    ),
    "text.parquet": (lambda: parquet(pl.repeat("x" * 32_000, 70_000)), "at most 2 GiB after decompression"),
    "huge.xlsx": (one_string_repeated, "at most 2 GiB after decompression"),
    "far.xlsx": (
        lambda: workbook(Log='<row><c r="A1"><v>1</v></c></row><row><c r="ZZ1048576"><v>1</v></c></row>'),
        "at most 200,000,000 cells",
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_files_past_a_limit_are_refused_under_a_memory_cap(tmp_path):
    causes = {name: cause for name, (_, cause) in FILES.items()}
    for name, (content, _) in FILES.items():
        (tmp_path / name).write_bytes(content())
    run = subprocess.run(
        [sys.executable, "-c", READER, *causes], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    for cause, line in zip(causes.values(), run.stdout.splitlines(), strict=True):
        assert cause in json.loads(line)
