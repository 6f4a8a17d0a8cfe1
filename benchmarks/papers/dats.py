"""The data-aware transition system of Polato et al., on the trace vectors that AETS gets.

In each state, naive Bayes gives the chance of each next activity, and a support vector regression for each
such transition gives the remaining time. The prediction is their weighted sum.
"""

import numpy as np
import torch
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.naive_bayes import BernoulliNB
from sklearn.svm import SVR

from stream_app.forecast.moments import Moments
from stream_app.training.aets.settings import Settings
from stream_app.training.aets.vectors import Vectors, choose_inputs, learn_encoding
from stream_app.training.average import members
from stream_app.training.material import Material

MOST_ROWS_PER_STATE = 2_000


def predict_with_dats(material: Material, test: Moments) -> np.ndarray:
    fit, random = material.fit, np.random.default_rng(material.seed)
    encoding = learn_encoding(fit.moments, material.states, material.process.timezone, Settings().events)
    inputs = choose_inputs(encoded := encoding.encode(fit.moments))
    known, asked = Vectors(encoded, inputs), Vectors(encoding.encode(test), inputs)
    places = zip(fit.of_case("trace").tolist(), fit.moments["steps"].tolist(), strict=True)
    following = np.array([fit.traces[trace][steps] for trace, steps in places])
    remaining, predicted = fit.remaining, np.zeros(len(test))
    for head, rows in enumerate(members(fit, material.states)):
        if len(served := np.flatnonzero(test["head"] == head)):
            rows = random.permutation(rows)[:MOST_ROWS_PER_STATE]
            past, now = known[torch.from_numpy(rows)].numpy(), asked[torch.from_numpy(served)].numpy()
            predicted[served] = _in_one_state(past, following[rows], remaining[rows], now)
    return predicted


def _in_one_state(
    past: np.ndarray, following: np.ndarray, remaining: np.ndarray, now: np.ndarray
) -> np.ndarray:
    bayes = BernoulliNB().fit(past, following)
    unit, gamma = max(remaining.mean(), 1), 1 / max(past.var(axis=0).sum(), 1)
    times = []
    for activity in bayes.classes_:
        taken = following == activity
        machine = SVR(kernel="precomputed", epsilon=0.01)
        machine.fit(rbf_kernel(past[taken], gamma=gamma), remaining[taken] / unit)
        times.append(machine.predict(rbf_kernel(now, past[taken], gamma=gamma)) * unit)
    return (bayes.predict_proba(now) * np.column_stack(times)).sum(axis=1)
