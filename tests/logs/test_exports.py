"""Files as other tools really write them."""

import pytest

from stream_app.analysis.proposal import propose
from stream_app.errors import InputError
from stream_app.logs.read import read_log
from tests.logs.files import times_of

HEBREW = {"encoding": "cp1255", "case": "מספר הזמנcase idה", "activity": "סטactivityטוס"}  # noqa: RUF001
# The settings that the file needs, then its cases, its events and the lines of its rejected rows.
READABLE = {
    "celonis_pizza_semicolon_dayfirst.csv": ({}, 1_826, 15_809, []),
    "mobis_semicolon_decimal_comma.csv": ({}, 118, 2 * 464, []),
    "apromore_call_center_cr_only.csv": ({}, 3_399, 2 * 6_606, [6_608]),
    "apromore_hebrew_cp1255.csv": (HEBREW, 2, 5, []),
    "apromore_ambiguous_ddmm.csv": ({}, 4, 101, []),
    "apromore_empty_case_id.csv": ({}, 2, 4, [2]),
    "bupar_patients_start_complete.csv": ({"activity": "handling"}, 500, 5_442, []),
    "german_warehouse_unknown_start.csv": ({}, 1_158, 4 * 1_158, []),
    "sap_order_to_cash.xlsx": ({}, 29, 99, [2]),
    "prom_reviewing_globals_classifiers.xes.gz": ({}, 100, 3_730, []),
    "apromore_missing_timestamps.xes": ({}, 6, 22, [37]),
}
REFUSED = {
    "celonis_pizza_case_table.csv": "no activity or time column",
    "apromore_hebrew_cp1255.csv": "`encoding`",
    "excel_mangled_timestamps.csv.gz": "'TIMESTAMP'.*Excel",
    "apromore_empty_trace.xes": "no usable event",
    "pm4py_nested_list_attributes.xes": "no usable event",
}


@pytest.mark.parametrize("name", READABLE)
def test_readable(data, name):
    settings, *counts = READABLE[name]
    proposal = propose(data / "exports" / name, **settings)
    log = proposal.log
    assert [len(log.case_ids()), log.events.height, [row.line for row in log.rejected]] == counts
    assert read_log(data / "exports" / name, proposal.process).events.equals(log.events)


@pytest.mark.parametrize("name", REFUSED)
def test_refused(data, name):
    with pytest.raises(InputError, match=REFUSED[name]):
        propose(data / "exports" / name)


def test_only_the_last_date_shows_that_the_month_comes_first(data, tmp_path):
    whole = data / "exports" / "apromore_ambiguous_ddmm.csv"
    assert "2019-03-09T15:13:05Z" in times_of(propose(whole).log)
    (cut := tmp_path / "cut.csv").write_text(whole.read_text().rpartition("\n")[0])
    with pytest.raises(InputError, match="time_format"):
        propose(cut)


def test_decimal_commas_are_numbers(data):
    assert 167.52 in propose(data / "exports" / "mobis_semicolon_decimal_comma.csv").log.events["@cost"]


def test_a_celonis_case_table(data):
    folder = data / "exports"
    proposal = propose(
        folder / "celonis_pizza_semicolon_dayfirst.csv", case_table=folder / "celonis_pizza_case_table.csv"
    )
    events = proposal.log.events
    assert (events.height, events["@Pizza Type"].null_count()) == (15_809, 0)
    assert events.filter(case_id="895").select("@Pizza Type", "@Revenue").row(0) == ("Funghi", 17)
    assert {"Variant", "Customer Satisfaction"} <= proposal.left_out.keys()


def test_disco_in_local_time_agrees_with_the_xes_original(data):
    exported = propose(
        data / "exports" / "disco_sepsis_semicolon.csv", timezone="Europe/Amsterdam"
    ).log.events
    original = propose(data / "logs" / "sepsis.xes.gz").log.events
    columns = ["case_id", "timestamp", "activity", "@CRP", "@Infusion"]
    assert (exported["case_id"].n_unique(), exported.height) == (1_050, 15_214)
    assert exported.select(columns).sort(columns).equals(original.select(columns).sort(columns))
