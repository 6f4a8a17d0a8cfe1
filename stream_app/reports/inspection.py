"""The page that `casecast inspect --report` writes."""

from stream_app.analysis.findings import Inspection
from stream_app.reports.page import render
from stream_app.reports.process_map import BOX_HEIGHT, BOX_WIDTH, draw


def inspection_page(found: Inspection, source: str) -> str:
    drawing = draw(found.process_map) if found.process_map.activities else None
    return render("inspection.html", found=found, source=source, drawing=drawing, box=(BOX_WIDTH, BOX_HEIGHT))
