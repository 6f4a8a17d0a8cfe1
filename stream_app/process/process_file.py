"""Reading a process file, with errors that name the key."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from stream_app.errors import InputError, nearest
from stream_app.process.definition import PROCESS_FORMAT, Process, Section

MAX_FILE_BYTES = 1024 * 1024


def read_process(path: str | Path) -> Process:
    """Paths inside the file are taken from the file's own folder."""
    path = Path(path)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: expected a process file of at most 1 MiB")
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: expected TOML in UTF-8: {error}") from None
    process = parse_process(settings, str(path))
    if process.states.file:
        process = amended(process, states={"file": str(path.parent / process.states.file)})
    if table := process.log.case_table:
        located = {"path": str(path.parent / table.path), "case": table.case}
        process = amended(process, log={"case_table": located})
    return process


def parse_process(settings: Mapping[str, Any], source: str = "process") -> Process:
    if (found := settings.get("format", PROCESS_FORMAT)) != PROCESS_FORMAT:
        raise InputError(f"{source}: expected format {PROCESS_FORMAT}, found {found!r}; upgrade Casecast")
    try:
        return Process.model_validate(settings)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the cause.
        first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise InputError(f"{source}: {_describe(first)}") from None


def process_settings(process: Process) -> dict[str, Any]:
    """The inverse of `parse_process`."""
    return process.model_dump(mode="json", exclude_none=True)


def amended(process: Process, **changes: Any) -> Process:
    """A checked copy with keys changed, written as in the file: `amended(p, sla={"within": "5d"})`."""
    settings = process_settings(process)
    for key, change in changes.items():
        settings[key] = settings.get(key, {}) | change if isinstance(change, dict) else change
    return parse_process(settings)


def _describe(fault: ErrorDetails) -> str:
    location = [str(part) for part in fault["loc"]]
    key = ".".join(location)
    if fault["type"] == "extra_forbidden":
        return f"unknown key {key!r}; {nearest(location[-1], _section_at(location[:-1]).model_fields)}"
    if fault["type"] == "missing":
        return f"the key {key!r} is required"
    if fault["type"] == "string_pattern_mismatch":
        message = "expected letters, digits, '.', '_' and '-' only, as in a Kafka topic"
    elif fault["type"] == "model_type":
        message = "expected a table of keys"
    else:
        message = fault["msg"].removeprefix("Value error, ").replace("Input should be", "expected")
    found = "" if isinstance(fault["input"], dict) else f", found {fault['input']!r}"
    return f"{key}: {message}{found}" if key else message


def _section_at(location: list[str]) -> type[Section]:
    section: type[Section] = Process
    for name in location:
        annotation: Any = section.model_fields[name].annotation
        section = (get_args(annotation) or [annotation])[0]
    return section
