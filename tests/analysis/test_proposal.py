import tomllib

import polars as pl
import pytest

from stream_app.analysis.leaks import refuse_leaks
from stream_app.analysis.proposal import propose
from stream_app.analysis.proposal_text import process_file_text
from stream_app.errors import InputError
from stream_app.logs.read import read_log
from stream_app.logs.sample import sample_log, sample_process
from stream_app.process.process_file import amended, parse_process, read_process
from stream_app.process.times import DAY

SAMPLE = sample_log(400)
ACTIVITY, TIME = pl.col("activity"), pl.col("timestamp")
REJECTED = (ACTIVITY == "Reject invoice").any()


def test_the_sample_is_proposed_as_it_was_written():
    proposed, written = propose(SAMPLE).process, sample_process()
    assert (proposed.log, proposed.attributes) == (written.log, written.attributes)
    assert proposed.cases.end_activities == written.cases.end_activities
    assert abs(proposed.sla.within - written.sla.within) <= DAY


@pytest.mark.parametrize(
    "names",
    [
        ["case:concept:name", "concept:name", "time:timestamp"],
        ["CASE ID", "ACTIVITY", "COMPLETE TIMESTAMP"],
        ["_CASE_KEY", "ACTIVITY_EN", "EVENTTIME"],
        ["case_id", "activity_id", "timestamp"],
        ["TicketNumber", "ticket_status", "changed"],
    ],
)
def test_columns_are_recognised_among_others(names):
    frame = SAMPLE.head(200).select(
        activity_instance_id=pl.int_range(pl.len()) // 2,
        customer_id=pl.col("department"),
        opened=TIME.min().over("invoice"),
        **dict(zip(names, ["invoice", "activity", "timestamp"], strict=True)),
    )
    log = propose(frame).process.log
    assert [log.case, *log.activity, log.timestamp] == names


def test_a_column_that_cannot_be_recognised_is_asked_for():
    frame = SAMPLE.head(50).rename({"activity": "what"})
    with pytest.raises(InputError, match=r"no activity column among 'invoice', 'what'.*--activity"):
        propose(frame)
    assert propose(frame, activity="what").process.log.activity == ("what",)


def test_sub_statuses_are_joined_to_the_activity():
    log = propose(
        SAMPLE.head(50).with_columns(pl.col("lifecycle").replace("start", "In Progress"))
    ).process.log
    assert (log.activity, log.lifecycle) == (("activity", "lifecycle"), None)


def test_a_date_is_joined_to_the_time_of_day_beside_it():
    frame = SAMPLE.head(50).select("invoice", "activity", Date=TIME.dt.date(), Time=TIME.dt.time())
    assert propose(frame).log.events["timestamp"].equals(SAMPLE["timestamp"].head(50).dt.epoch("ms"))


def test_attributes_are_typed_or_left_out_with_a_reason():
    row = pl.int_range(pl.len())
    proposal = propose(
        SAMPLE.select(
            *("invoice", "activity", "timestamp"),
            resource=row % 7,
            weight=pl.when(row > 0).then(row.cast(pl.String)).otherwise(pl.lit("?")),
            size=pl.when(row > 0).then((row % 9).cast(pl.String)).otherwise(pl.lit("big")),
            document="D" + pl.col("invoice"),
            label=ACTIVITY.str.to_uppercase(),
            company=pl.lit("ours"),
        )
    )
    assert (proposal.process.attributes.categorical, proposal.process.attributes.numeric) == (
        ("resource",),
        ("weight",),
    )
    assert {name: reason.split(",")[0].split(":")[0] for name, reason in proposal.left_out.items()} == {
        "size": "numbers",
        "document": "an identifier or free text",
        "label": "another name for the activity",
        "company": "has one value",
    }


def test_a_row_of_units_does_not_spoil_a_numeric_column():
    rows = pl.concat([pl.DataFrame({"amount": ["(EUR)"]}), SAMPLE.head(99).cast(pl.String)], how="diagonal")
    proposal = propose(rows)
    assert "amount" in proposal.process.attributes.numeric
    assert [row.line for row in proposal.log.rejected] == [1]


def test_cases_running_at_the_export_do_not_hide_the_end_activities():
    exported = SAMPLE.filter(TIME.min() + pl.duration(days=120) > TIME)
    assert "Pay invoice" in propose(exported).process.cases.end_activities


def test_no_end_activities_when_old_cases_stop_elsewhere():
    stops_early = pl.col("invoice").str.ends_with("7") & ACTIVITY.is_in(["Pay invoice", "Return to supplier"])
    proposal = propose(SAMPLE.filter(~stops_early))
    assert (proposal.process.cases.end_activities, proposal.log.events["case_end"].sum()) == ((), 400)


def test_the_printed_file_means_the_proposal_whatever_the_names():
    frame = SAMPLE.rename({"clerk": 'a "b" \\ \x1b[31m 🙂'}).with_columns(ACTIVITY + "\n[log]")
    proposal = propose(frame)
    text = process_file_text(proposal)
    assert parse_process(tomllib.loads(text)) == proposal.process
    assert "\x1b" not in text


def with_column(name, value):
    frame = SAMPLE.with_columns(value.over("invoice").alias(name))
    kind = "numeric" if frame[name].dtype.is_numeric() else "categorical"
    process = amended(sample_process(), attributes={kind: [name]})
    return frame, read_log(frame, process), process


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("kind", ACTIVITY.str.join().hash().cast(pl.String) + "v", "names the path"),
        ("closed_code", pl.col("line_items").first() % 3, "its name"),
        ("days", (TIME.max() - TIME.min()).dt.total_hours(), "duration"),
        ("size", pl.len(), "counts all of its events"),
        ("flag", REJECTED, "tells the outcome"),
    ],
)
def test_a_plain_leak_is_left_out_and_refused_unless_the_user_vouches_for_it(name, value, reason):
    frame, log, process = with_column(name, value)
    assert name in propose(frame).left_out
    with pytest.raises(InputError, match=f"'{name}' gives the future away: .*{reason}.*known_at_the_time"):
        refuse_leaks(log, process)
    refuse_leaks(log, amended(process, attributes={"known_at_the_time": [name]}))


def test_a_likely_leak_is_left_out_but_not_refused():
    frame, log, process = with_column(
        "note", pl.when((ACTIVITY == "Query supplier").any()).then("department")
    )
    assert "whether it is filled in" in propose(frame).left_out["note"]
    refuse_leaks(log, process)


def test_a_closing_code_that_arrives_at_the_close_is_no_leak():
    frame, log, process = with_column("closed_code", pl.when(TIME.max() == TIME).then(ACTIVITY))
    assert "closed_code" in propose(frame).process.attributes.categorical
    refuse_leaks(log, process)


@pytest.mark.parametrize(
    ("stem", "leak"), [("helpdesk_full", "Variant"), ("servicenow_incidents_uci", "closed_code")]
)
def test_the_known_leaks_of_public_logs(data, pytestconfig, stem, leak):
    path, written = (
        data / "logs" / f"{stem}.csv.gz",
        read_process(pytestconfig.rootpath / "models" / f"{stem}.toml"),
    )
    proposal = propose(path)
    assert proposal.left_out[leak].startswith("gives the future away")
    for key in ("case", "activity", "timestamp"):
        assert getattr(proposal.process.log, key) == getattr(written.log, key)
    assert proposal.process.cases.end_activities == ("Closed",)
