"""What a running process has used."""

import os
import re
from pathlib import Path
from typing import NamedTuple


class Usage(NamedTuple):
    cpu_seconds: float
    resident_bytes: int
    peak_bytes: int


def usage(pid: int) -> Usage:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    kilobytes = dict(re.findall(r"(\w+):\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text()))
    cpu_seconds = (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
    return Usage(cpu_seconds, int(kilobytes["VmRSS"]) * 1024, int(kilobytes["VmHWM"]) * 1024)
