"""Times that follow from a moment's columns."""

import numpy as np

from stream_app.forecast.moments import Moments
from stream_app.forecast.predictors import Floats
from stream_app.process.times import SECOND


def idle_seconds(moments: Moments) -> Floats:
    idle: Floats = (moments["as_of"] - moments["last"]) / SECOND
    return idle


def slack_seconds(moments: Moments) -> Floats:
    """Until the deadline; 0 after it, or without one."""
    slack: Floats = np.maximum(moments["deadline"] - moments["as_of"], 0) / SECOND
    return slack


def share_used(moments: Moments) -> Floats:
    """Of the allowed time."""
    share: Floats = moments["used"] / np.maximum(moments["allowed"], 1)
    return share
