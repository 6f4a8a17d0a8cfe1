"""The public logs, and the figures that others have reached on them."""

from typing import NamedTuple


class PublicLog(NamedTuple):
    title: str
    file: str
    published_mae: float | None = None
    """In days: the best of four networks in the PGTNet authors' hold-out table."""
    alerts: bool = False
    """Whether it counts towards the headline figure for alerts."""
    boosting_auc: float | None = None
    """Of untuned gradient boosting, for the outcome in its process file."""


LOGS = (
    PublicLog("Helpdesk", "helpdesk_full.csv.gz", 4.80, alerts=True),
    PublicLog("Sepsis", "sepsis.xes.gz", 15.71, alerts=True, boosting_auc=0.827),
    PublicLog("Hospital Billing", "hospital_billing.csv.gz", 24.23),
    PublicLog("BPIC 2012", "bpic2012.xes.gz", 5.49, alerts=True, boosting_auc=0.716),
    PublicLog("BPIC 2013 incidents", "bpic2013_incidents.xes.gz", 2.39),
    PublicLog("BPIC 2015, log 2", "bpic2015_2.xes.gz", 37.92),
    PublicLog(
        "BPIC 2020 domestic", "bpic2020_domestic_declarations.xes.gz", 3.43, alerts=True, boosting_auc=0.936
    ),
    PublicLog("Traffic fines", "road_traffic_fines.xes.gz", 144.28, boosting_auc=0.735),
    PublicLog("ServiceNow", "servicenow_incidents_uci.csv.gz", alerts=True),
)
