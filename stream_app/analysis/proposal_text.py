"""A proposal written out as a commented process file."""

from collections.abc import Iterator
from pathlib import Path

from stream_app.analysis.proposal import Proposal
from stream_app.process.process_file import process_settings
from stream_app.wording import printable

_WIDTH = 100
_LOG_COMMENTS = {
    "start": "a row gives a start and a complete event",
    "missing": "cells that mean no value",
    "order": "breaks ties in time",
}


def process_file_text(proposal: Proposal) -> str:
    sections = (_head, _log, _attributes, _cases, _outcome, _sla)
    return "\n\n".join("\n".join(section(proposal)) for section in sections) + "\n"


def _head(proposal: Proposal) -> Iterator[str]:
    log = proposal.log
    size = f"{log.events['case_id'].n_unique():,} cases, {log.events.height:,} events"
    yield _comment(
        f"Proposed by `casecast init` from {Path(log.source).name} ({size}). Check it, then edit it."
    )
    yield f"format = {proposal.process.format}"
    yield _key("name", proposal.process.name, "prefix of topics and Redis keys")
    yield _key(
        "timezone", proposal.process.timezone, "an IANA name, for times without an offset and office hours"
    )


def _log(proposal: Proposal) -> Iterator[str]:
    yield "[log]"
    for key, value in process_settings(proposal.process)["log"].items():
        if key == "activity" and len(value) == 1:
            yield _key(key, value[0])
        elif value:
            yield _key(key, value, _LOG_COMMENTS.get(key))


def _attributes(proposal: Proposal) -> Iterator[str]:
    yield "[attributes]"
    yield _comment("Nothing else is stored or learned from. Keep only what is known when the event happens:")
    yield _comment("an export may show a case's final values on all of its rows.")
    yield _key("categorical", proposal.process.attributes.categorical)
    yield _key("numeric", proposal.process.attributes.numeric)
    if proposal.left_out:
        yield _comment("Left out:")
    for name, reason in proposal.left_out.items():
        yield _comment(f"  {_text(name)}: {reason}")


def _cases(proposal: Proposal) -> Iterator[str]:
    yield "[cases]"
    commonest = list(proposal.last_activities.items())[:5]
    shares = (f"{name} ({share:.1%})".replace("(0.0%)", "(under 0.1%)") for name, share in commonest)
    yield _comment("Cases stop at: " + ", ".join(shares))
    if ends := proposal.process.cases.end_activities:
        yield _key("end_activities", ends)
    else:
        yield _comment("No activities clearly end the cases, so each ends at its last row, even one that was")
        yield _comment("still open at the export. A live case needs these, or `case_end` on its last event.")
        yield _comment(f"end_activities = {_value([name for name, _ in commonest[:1]])}")
    yield _comment('off_path = ["Reject"]  # activities that take a case off the happy path')


def _outcome(proposal: Proposal) -> Iterator[str]:
    yield _comment("To predict how cases end, name the activities that decide it.")
    yield _comment("[outcome]")
    yield _comment('activities = { rejected = ["Reject", "Cancel"] }')
    yield _comment('otherwise = "approved"')
    yield _comment('alert_on = ["rejected"]')


def _sla(proposal: Proposal) -> Iterator[str]:
    if sla := process_settings(proposal.process).get("sla"):
        yield "[sla]"
        yield _key(
            "within", sla["within"], "about 4 in 5 finished cases took no longer: put your own target here"
        )
    else:
        yield _comment("[sla]")
        yield _comment('within = "5d"')
    yield _comment('calendar = { days = "mon-fri", hours = "09:00-17:00" }  # to count working time only')


def _key(key: str, value: object, comment: str | None = None) -> str:
    line = f"{key} = {_value(value)}"
    if len(line) > _WIDTH and isinstance(value, tuple | list):
        line = "\n".join([f"{key} = [", *(f"    {_value(item)}," for item in value), "]"])
    return f"{line}  {_comment(comment)}" if comment else line


def _value(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(_key(key, item) for key, item in value.items())} }}"
    return _text(str(value))


def _text(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in escaped) + '"'


def _comment(text: str) -> str:
    return f"# {printable(text)}"
