"""How well outcomes are told apart before they happen."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score, roc_curve

from stream_app.forecast.predictors import Floats
from stream_app.training.alarms import youden_threshold
from stream_app.training.evaluation.baselines import outcome_baselines, undecided_past
from stream_app.training.evaluation.exam import Exam, Mask
from stream_app.training.evaluation.results import OutcomeResult, Point

_ROC_POINTS = 200
_THRESHOLDS = np.arange(102) / 100  # the second paper's, and one that nothing reaches


class _Target(NamedTuple):
    name: str
    codes: list[int]
    alerts: bool


def outcome_results(
    exam: Exam, name: str, probabilities: Floats, threshold: float | None, baseline: bool = False
) -> Iterator[OutcomeResult]:
    """`probabilities` has a row for each test moment. An outcome that all or no cases had gets no result."""
    chances, outcomes = probabilities[exam.undecided], exam.test.of_case("outcome")[exam.undecided]
    for target in _targets(exam):
        truth, score = np.isin(outcomes, target.codes), chances[:, target.codes].sum(1)
        if truth.all() or not truth.any():
            continue
        cut = threshold if target.alerts else None
        said = np.isin(chances.argmax(1), target.codes) if cut is None else score >= cut
        precision, recall, f1, _ = precision_recall_fscore_support(
            truth, said, average="binary", zero_division=0
        )
        yield OutcomeResult(
            name,
            baseline,
            target.name,
            len(truth),
            int(truth.sum()),
            float(roc_auc_score(truth, score)),
            state_auc(truth, score, exam.state_names[exam.undecided]),
            cut,
            float(precision),
            float(recall),
            float(f1),
            _roc(truth, score),
        )


def baseline_results(exam: Exam) -> Iterator[OutcomeResult]:
    past = undecided_past(exam)
    if not len(past):
        return
    alerting = [code for target in _targets(exam) if target.alerts for code in target.codes]
    truth, in_training = np.isin(past.of_case("outcome"), alerting), outcome_baselines(exam, past)
    for name, rates in outcome_baselines(exam, exam.test).items():
        threshold = youden_threshold(in_training[name][:, alerting].sum(1), truth)
        yield from outcome_results(exam, name, rates, threshold, baseline=True)


def state_auc(truth: Mask, score: Floats, states: NDArray[np.generic]) -> float | None:
    """At each threshold, the states' rates are averaged by their sizes. States of one class have no rates."""
    _, state = np.unique(states, return_inverse=True)
    sizes, positives = np.bincount(state), np.bincount(state, truth)
    mixed = ((positives > 0) & (positives < sizes))[state]
    if not mixed.any():
        return None
    share = sizes[state] / np.where(truth, positives[state], (sizes - positives)[state])
    false, true = (_share_reaching(score[mixed & side], share[mixed & side]) for side in (~truth, truth))
    return float(-np.trapezoid(true, false))


def _share_reaching(score: Floats, weights: Floats) -> Floats:
    return np.array([weights[score >= threshold].sum() / weights.sum() for threshold in _THRESHOLDS])


def _targets(exam: Exam) -> list[_Target]:
    """What alerts warn of, then each other outcome. Of two outcomes, one says it all."""
    outcome, classes = exam.split.process.outcome, exam.test.moments.vocabulary.classes
    assert outcome is not None
    unwanted = [code for code, name in enumerate(classes) if name in outcome.alert_on]
    targets = [_Target(name, [code], False) for code, name in enumerate(classes) if [code] != unwanted]
    targets.sort(key=lambda target: target.name == outcome.otherwise)
    if 0 < len(unwanted) < len(classes):
        targets.insert(0, _Target(" or ".join(classes[code] for code in unwanted), unwanted, True))
    return targets[:1] if len(classes) == 2 else targets


def _roc(truth: Mask, score: Floats) -> list[Point]:
    false, true, _ = roc_curve(truth, score)
    kept = np.unique((false + true).searchsorted(np.linspace(0, 2, _ROC_POINTS)).clip(max=len(true) - 1))
    return list(zip(false[kept].round(4).tolist(), true[kept].round(4).tolist(), strict=True))
