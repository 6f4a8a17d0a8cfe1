"""One small log, and the means to write it and others in each format."""

import zipfile
from datetime import datetime
from io import BytesIO
from xml.sax.saxutils import escape, quoteattr

from stream_app.process.process_file import amended, parse_process
from stream_app.process.times import rfc3339

HEADER = ["case", "activity", "time", "amount", "team"]
ROWS = [
    ["007", "Open", "2024-03-01 10:30:00", "1200.5", "Nörth"],
    ["NA", "Open", "2024-03-02 09:00:00", "-35.25", "South"],
    ["007", "Close", "2024-03-15 16:45:10", "", "South"],
]
EVENTS = [
    ("007", "Open", "complete", 1709289000000, False, "Nörth", 1200.5),
    ("NA", "Open", "complete", 1709370000000, True, "South", -35.25),
    ("007", "Close", "complete", 1710521110000, True, "South", None),
]
PLAIN = parse_process({"name": "test", "log": {"case": "case", "activity": "activity", "timestamp": "time"}})
PROCESS = amended(PLAIN, attributes={"categorical": ["team"], "numeric": ["amount"]})
XES = amended(
    PLAIN, log={"case": "case:concept:name", "activity": "concept:name", "timestamp": "time:timestamp"}
)


def csv_text(rows=(HEADER, *ROWS), separator=",", line_end="\n"):
    return "".join(separator.join(row) + line_end for row in rows)


def times_of(log):
    return [rfc3339(millis) for millis in log.events["timestamp"]]


def xes_event(activity, time, inner=""):
    name = f'<string key="concept:name" value={quoteattr(activity)}/>'
    return f'<event>{name}<date key="time:timestamp" value="{time}"/>{inner}</event>\n'


def xes_trace(case, *events):
    return f'<trace><string key="concept:name" value={quoteattr(case)}/>\n{"".join(events)}</trace>\n'


def xes_text(*traces, encoding="UTF-8"):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n<log>\n{"".join(traces)}</log>\n'


def workbook(shared_strings=(), **sheets):
    """Each sheet is rows of text, numbers and datetimes, or else the XML of its rows."""
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    numbered = list(enumerate(sheets, 1))
    listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="s{n}"/>' for n, name in numbered)
    links = "".join(
        f'<Relationship Id="s{n}" Type="{office}/worksheet" Target="worksheets/{n}.xml"/>'
        for n, _ in numbered
    )
    parts = {
        "_rels/.rels": f'<Relationships><Relationship Id="w" Type="{office}/officeDocument" '
        'Target="xl/workbook.xml"/></Relationships>',
        "xl/workbook.xml": f'<workbook xmlns:r="{office}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
    }
    parts |= {f"xl/worksheets/{n}.xml": _sheet(sheets[name]) for n, name in numbered}
    if shared_strings:
        strings = "".join(f"<si><t>{text}</t></si>" for text in shared_strings)
        parts["xl/sharedStrings.xml"] = f"<sst>{strings}</sst>"
    content = BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in parts.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return content.getvalue()


def _sheet(rows):
    if not isinstance(rows, str):
        rows = "".join(
            f'<row r="{n}">{"".join(_cell(f"{chr(65 + at)}{n}", cell) for at, cell in enumerate(row))}</row>'
            for n, row in enumerate(rows, 1)
        )
    return f"<worksheet><sheetData>{rows}</sheetData></worksheet>"


def _cell(address, value):
    if isinstance(value, datetime):
        return f'<c r="{address}" s="1"><v>{(value - datetime(1899, 12, 30)).total_seconds() / 86400}</v></c>'
    if isinstance(value, str):
        return f'<c r="{address}" t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else ""
    return f'<c r="{address}"><v>{value}</v></c>'
