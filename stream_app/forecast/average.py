"""`average`: the annotated transition system. A case will do as earlier ones did from its state."""

from dataclasses import dataclass

from stream_app.forecast.clock import idle_seconds, slack_seconds
from stream_app.forecast.distributions import Distributions, beyond_experience
from stream_app.forecast.moments import Moments
from stream_app.forecast.predictors import Floats, OutcomePredictor, TimePredictor


@dataclass(frozen=True, eq=False)
class Average(TimePredictor):
    """Seconds from an event to the end, by head. Of a silent case, only those that took longer count."""

    median: Floats
    quantiles: Distributions

    def remaining(self, moments: Moments) -> Floats:
        idle = idle_seconds(moments)
        return beyond_experience(self.quantiles.range_above(moments["head"], idle) - idle[:, None], idle)

    def breach(self, moments: Moments) -> Floats:
        idle = idle_seconds(moments)
        return self.quantiles.chance_above(moments["head"], idle, idle + slack_seconds(moments))


@dataclass(frozen=True, eq=False)
class OutcomeRates(OutcomePredictor):
    rates: Floats
    """A row for each head."""

    def probabilities(self, moments: Moments) -> Floats:
        rates: Floats = self.rates[moments["head"]]
        return rates
