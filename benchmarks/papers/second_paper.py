"""The tables of Galdo Seara and de Carvalho, on the public log that is closest to their private one."""

import time
from dataclasses import replace

import msgspec
from sklearn.linear_model import Lasso

from benchmarks.papers.results import Run, public_log, table
from stream_app.process.process_file import amended
from stream_app.training.classical.fit import fit_regressors
from stream_app.training.classical.learners import CLASSIFIERS, REGRESSORS, Learner
from stream_app.training.evaluation.baselines import CONSTANT_MEDIAN, STATE_MEAN, STATE_MEDIAN
from stream_app.training.evaluation.protocols import Split, holdout_split
from stream_app.training.evaluation.run import assess_split
from stream_app.training.preparation import prepare
from stream_app.training.recipes import TIME_PREDICTORS
from stream_app.training.train import train

_LOG = "bpic2020_domestic_declarations.xes.gz"
_SEARCH = {"search": True}
_MEAN = Learner(Lasso, [{"alpha": 1e9}])  # at that price no feature is used, which leaves the mean
_HOUR = 3_600
_PUBLISHED_AUC = {"random-forest": 0.5935, "svm": 0.5032, "knn": 0.5690, "naive-bayes": 0.5032}
_PUBLISHED_TEST_AUC = {"random-forest": 0.6869, "knn": 0.6461}
_PUBLISHED_MAE = {"random-forest": 172.6, "knn": 174.0, "gradient-boosting": 166.0, "bagging": 174.7}
_PUBLISHED_TEST_MAE = {"knn": 166.89, "gradient-boosting": 159.48}
_PUBLISHED_MEAN_MAE, _PUBLISHED_MEAN_TEST_MAE = 171.2, 171.34


def outcomes(run: Run) -> str:
    """Their Tables 5 and 6."""
    found = {name: _trial(run, "average", name) for name in (*CLASSIFIERS, "boosted")}
    rows = []
    for name, published in _PUBLISHED_AUC.items():
        trials = found[name]["choices"]["classifiers"]["cross_validation"]
        best = [next(each for each in trials if each["setting"]["smote_tomek"] == on) for on in (False, True)]
        rows.append([name, _setting(trials[0]), *(f"{each['auc']:.3f}" for each in best), f"{published:.3f}"])
    chosen = table(["Classifier", "Best setting", "AUC, plain", "AUC, SMOTE-Tomek", "The paper's"], rows)
    results = [*(each["outcomes"][0] for each in found.values()), *found["boosted"]["outcomes"][1:]]
    tested = table(
        ["Classifier", "Threshold", "F1", "Precision", "Recall", "AUC", "The paper's", "Pooled AUC"],
        (
            [
                result["name"],
                *(_cell(result[measure], ".2f") for measure in ("threshold", "f1", "precision", "recall")),
                _cell(result["state_auc"], ".3f"),
                _cell(_PUBLISHED_TEST_AUC.get(result["name"]), ".3f"),
                _cell(result["auc"], ".3f"),
            ]
            for result in results
        ),
    )
    return f"{chosen}\n{tested}"


def times(run: Run) -> str:
    """Their Tables 7 and 8."""
    found = {name: _trial(run, name, "average") for name in (*REGRESSORS, "auto")}
    mean = run.kept("horizon 1, searched: cross-validated mean", _cross_validated_mean)
    rows = [[STATE_MEAN, "", *_cross_validated(mean, mean), "1.00"]]
    for name in REGRESSORS:
        trials = found[name]["choices"]["regressors"]["cross_validation"]
        for trial in trials:
            theirs = name in _PUBLISHED_MAE and trial["setting"] == REGRESSORS[name].settings[0]
            if theirs or trial is trials[0]:
                published = _PUBLISHED_MAE[name] / _PUBLISHED_MEAN_MAE if theirs else None
                rows.append([name, _setting(trial), *_cross_validated(trial, mean), _cell(published, ".2f")])
    chosen = table(["Regressor", "Setting", "MSE, h²", "MAE, h", "Over the mean", "The paper's"], rows)

    baselines = {result["name"]: result for result in found["auto"]["times"]}
    results = [(each["times"][0], each["seconds"]) for each in found.values()]
    results += [(baselines[name], None) for name in (STATE_MEAN, STATE_MEDIAN, CONSTANT_MEDIAN)]
    rows = []
    for result, seconds in results:
        published = _PUBLISHED_TEST_MAE.get(result["name"])
        rows.append(
            [
                result["name"],
                f"{result['mse_days2'] * 24**2:,.0f}",
                f"{result['mae_days'] * 24:.1f}",
                f"{result['mae_days'] / baselines[STATE_MEAN]['mae_days']:.2f}",
                _cell(published and published / _PUBLISHED_MEAN_TEST_MAE, ".2f"),
                _cell(seconds, ".1f"),
            ]
        )
    headings = ["Regressor", "MSE, h²", "MAE, h", "Over the mean", "The paper's", "Training, CPU s"]
    return f"{chosen}\n{table(headings, rows)}"


def horizons(run: Run) -> str:
    """Their two best models at each horizon that they tried."""
    rows = []
    for horizon in range(1, 5):
        found = _trial(run, "gradient-boosting", "random-forest", horizon, search=False)
        errors = {result["name"]: f"{result['mae_days'] * 24:.1f}" for result in found["times"]}
        areas = (f"{result['auc']:.3f}" for result in found["outcomes"][:2])
        compared = (errors[name] for name in ("gradient-boosting", STATE_MEAN, STATE_MEDIAN))
        rows.append([str(horizon), str(found["mined_states"]), *compared, *areas])
    headings = ["MAE, h: gradient-boosting", STATE_MEAN, STATE_MEDIAN, "Pooled AUC: random-forest"]
    return table(["Horizon", "States", *headings, "per-state rate"], rows)


def _trial(run: Run, regressor: str, classifier: str, horizon: int = 1, search: bool = True) -> dict:
    def measure() -> dict:
        split, started = _split(horizon), time.process_time()
        model = train(split.learn, split.process, regressor, classifier, options={"search": search})
        seconds = time.process_time() - started
        facts = {"choices": model.metrics["choices"], "mined_states": len(model.system.states)}
        found = msgspec.to_builtins(assess_split(model, split))
        for result in (*found["times"], *found["outcomes"]):  # no table shows these
            for detail in ("by_prefix", "by_state", "roc"):
                result.pop(detail, None)
        return found | msgspec.to_builtins(facts, enc_hook=float) | {"seconds": seconds}

    return run.kept(f"horizon {horizon}{', searched' * search}: {regressor} and {classifier}", measure)


def _split(horizon: int) -> Split:
    log, process = public_log(_LOG)
    process = amended(process, sla=None, states={"abstraction": "sequence", "horizon": horizon})
    return replace(holdout_split(log, process), first_prefix=1)


def _cross_validated_mean() -> dict:
    split = _split(horizon=1)
    material = replace(prepare(split.learn, split.process, TIME_PREDICTORS["lasso"]), options=_SEARCH)
    fit_regressors(_MEAN, material)
    return material.notes["regressors"]["cross_validation"][0]


def _cross_validated(trial: dict, mean: dict) -> list[str]:
    mse, mae = trial["mse_seconds2"] / _HOUR**2, trial["mae_seconds"] / _HOUR
    return [f"{mse:,.0f}", f"{mae:.1f}", f"{trial['mae_seconds'] / mean['mae_seconds']:.2f}"]


def _setting(trial: dict) -> str:
    return ", ".join(f"`{name}={value}`" for name, value in trial["setting"].items())


def _cell(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)
