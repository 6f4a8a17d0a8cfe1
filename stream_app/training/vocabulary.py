"""Choosing the vocabulary, from training cases only."""

import polars as pl

from stream_app.forecast.vocabulary import Vocabulary
from stream_app.logs.event_log import EventLog, attribute_column
from stream_app.process.definition import Process

MAX_ACTIVITIES = 1000
MAX_CATEGORIES = 1000
MAX_CLASSES = 20


def learn_vocabulary(log: EventLog, process: Process) -> Vocabulary:
    categories = {
        name: _commonest(log.events, attribute_column(name), MAX_CATEGORIES)
        for name in process.attributes.categorical
    }
    activities = _commonest(log.events, "activity", MAX_ACTIVITIES)
    return Vocabulary(activities, categories, process.attributes.numeric, _classes(log, process))


def _commonest(events: pl.DataFrame, column: str, most: int) -> tuple[str, ...]:
    """By the number of cases, so that one long case cannot make a value look common."""
    counts = events.drop_nulls(column).group_by(column).agg(cases=pl.col("case_id").n_unique())
    return tuple(counts.sort("cases", column, descending=[True, False])[column].head(most))


def _classes(log: EventLog, process: Process) -> tuple[str, ...]:
    outcome = process.outcome
    if outcome is None:
        return ()
    if outcome.attribute is None:
        return tuple(sorted({*outcome.activities, outcome.otherwise}))
    ends = pl.col("case_end") | pl.col("activity").is_in(list(process.cases.end_activities))
    final = pl.col(attribute_column(outcome.attribute)).drop_nulls().last().fill_null(outcome.otherwise)
    finished = log.events.group_by("case_id").agg(ended=ends.any(), outcome=final).filter("ended")
    return tuple(sorted(_commonest(finished, "outcome", MAX_CLASSES)))
