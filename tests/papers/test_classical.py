import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from stream_app.forecast.classical.per_state import normalised
from stream_app.forecast.state_index import GLOBAL_HEAD
from stream_app.training.classical.adapter import RESAMPLE, as_arrays, fit_classifier, fit_model
from stream_app.training.classical.choice import folds_of
from stream_app.training.classical.columns import learn_columns
from stream_app.training.classical.fit import fit_classifiers, fit_regressors
from stream_app.training.classical.learners import CLASSIFIERS, REGRESSORS, Learner
from stream_app.training.material import events_of
from stream_app.training.preparation import prepare
from stream_app.training.recipes import TIME_PREDICTORS
from tests.papers.logs import desk

OUTCOME = {"activities": {"refused": ["Refuse"]}, "otherwise": "fixed"}


def points(count, seed=0):
    """As the columns give them: 32-bit values."""
    return np.random.default_rng(seed).normal(size=(count, 4)).astype(np.float32).astype(np.float64)


def material_of(stories, horizon=1):
    """A story is a vendor, an amount, and the hour of each activity."""
    rows = [
        (case, activity, case + hour, vendor, float(amount))
        for case, (vendor, amount, steps) in enumerate(stories)
        for activity, hour in steps
    ]
    attributes = {"categorical": ["vendor"], "numeric": ["amount"]}
    log, process = desk(rows, attributes=attributes, outcome=OUTCOME, states={"horizon": horizon})
    return prepare(log, process, TIME_PREDICTORS["linear"])


def ending(refused, *steps):
    return [*((step, hour) for hour, step in enumerate(steps)), ("Refuse" if refused else "Fix", 9)]


@pytest.mark.parametrize("name", REGRESSORS)
def test_arrays_answer_as_the_regressor_did(name):
    features, asked, learner = points(150), points(50, seed=1), REGRESSORS[name]
    targets = features[:, 0] + features[:, 1] ** 2
    model = fit_model(learner, learner.settings[0], features, targets, seed=0)
    kept = as_arrays(model, features, targets[:, None])
    np.testing.assert_allclose(kept.predict(asked)[:, 0], model.predict(asked), atol=1e-5)


@pytest.mark.parametrize("seen", [[0, 3], [0, 1, 3]])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_arrays_answer_as_the_classifier_did(name, seen):
    features, asked, learner = points(150), points(50, seed=1), CLASSIFIERS[name]
    labels = np.array(seen)[np.digitize(features[:, 0] + features[:, 1] / 2, [-0.5, 0.5][: len(seen) - 1])]
    model = fit_model(learner, learner.settings[0], features, labels, seed=0)
    chances = as_arrays(model, features, np.eye(4)[labels]).predict(asked)
    assert not chances[:, 2].any()  # a class that the state never had
    if name == "svm":  # it has margins, and no probabilities of its own
        margins = [model.decision_function(each).reshape(len(each), -1) for each in (features, asked)]
        model, asked = LogisticRegression().fit(margins[0], labels), margins[1]
    np.testing.assert_allclose(chances[:, seen], model.predict_proba(asked), atol=1e-5)


def test_smote_tomek_balances_the_classes_and_the_scales_undo_that():
    features, labels = points(600), (np.arange(600) < 60).astype(int)
    estimator, scales = fit_classifier(CLASSIFIERS["svm"], {RESAMPLE: True}, features, labels, 2, seed=0)
    assert estimator.predict(features)[:, 1].mean() == pytest.approx(0.5, abs=0.05)
    assert normalised(estimator.predict(features) * scales)[:, 1].mean() == pytest.approx(0.1, abs=0.02)


def test_a_class_too_small_to_resample_is_left_as_it_is():
    labels = (np.arange(50) < 3).astype(int)
    _, scales = fit_classifier(CLASSIFIERS["knn"], {RESAMPLE: True}, points(50), labels, 2, seed=0)
    assert scales.tolist() == [1, 1]


def test_rare_values_share_a_column_for_each_outcome_that_they_always_had():
    vendors = {"large": [0] * 30, "good": [0] * 9, "fine": [0] * 9, "bad": [1] * 9, "mixed": [0, 1] * 4}
    stories = [(name, 1, ending(refused, "Open")) for name, ends in vendors.items() for refused in ends]
    events = events_of(material_of(stories).examples)
    names = events.moments.vocabulary.categories["vendor"]
    (places,) = learn_columns(events).places
    column = dict(zip(("absent", "unseen", *names), places.tolist(), strict=True))
    assert column["good"] == column["fine"]
    assert column["mixed"] == column["unseen"]
    assert len({column[name] for name in ("large", "good", "bad", "mixed")}) == 4


def test_cross_validation_does_not_summarise_by_the_outcomes_that_it_tests_on():
    """Vendors have five cases each and mean nothing, but by chance some have only one outcome."""
    random = np.random.default_rng(0)
    stories = [(f"v{case % 30}", 1, ending(random.random() < 0.2, "Open")) for case in range(185)]
    material = material_of(stories)
    fit_classifiers(CLASSIFIERS["naive-bayes"], material)
    assert material.notes["classifiers"]["cross_validation"][0]["auc"] < 0.6


def test_folds_keep_cases_whole_and_share_out_the_classes():
    case = np.arange(100).repeat(3)
    folds = folds_of(case, case < 10, seed=0)
    assert (folds.reshape(100, 3) == folds[::3, None]).all()
    assert np.bincount(folds[::3]).tolist() == [20] * 5
    assert np.bincount(folds[:30:3]).tolist() == [2] * 5


def test_cross_validation_chooses_the_setting_and_each_state_gets_its_own_model():
    stories = [
        ("v", amount, [(first, 0), ("Fix", 50 + slope * amount)])
        for amount in np.random.default_rng(0).uniform(0, 40, 60)
        for first, slope in (("Up", 1), ("Down", -1))
    ]
    material = material_of(stories)
    learner = Learner(REGRESSORS["lasso"].make, [{"alpha": alpha} for alpha in (10, 1e-6, 0.1)])
    regressors, held_out = fit_regressors(learner, material), events_of(material.validation)
    assert material.notes["regressors"]["setting"] == {"alpha": 1e-6}
    np.testing.assert_allclose(regressors.point(held_out.moments), held_out.remaining, rtol=1e-3)


def test_a_state_of_one_class_gives_its_own_rate_and_a_rare_one_falls_back():
    usual = [ending(False, "Mail", "Check"), ending(True, "Phone", "Check"), ending(True, "Mail", "Doubt")]
    material = material_of(
        [("v", 1, ending(True, "Fax", "Check"))] * 3 + [("v", 1, each) for each in usual * 50], 2
    )
    classifiers, events = fit_classifiers(CLASSIFIERS["naive-bayes"], material), events_of(material.fit)
    refused = events.moments.vocabulary.classes.index("refused")
    chances = classifiers.probabilities(events.moments)[:, refused]

    def after(*path):
        places = zip(events.of_case("trace"), events.moments["steps"], strict=True)
        return chances[[events.traces[trace][:steps] == path for trace, steps in places]].mean()

    assert after("Mail", "Check") < 0.02 < 0.98 < after("Mail", "Doubt")
    assert after("Fax", "Check") == pytest.approx(0.5, abs=0.05)  # as for any case at Check
    assert after("Fax") == pytest.approx(2 / 3, abs=0.05)  # as for the whole log


def test_a_state_that_comes_only_after_the_outcome_takes_a_wider_model():
    material = material_of([("v", 1, ending(False, "Open")), ("v", 1, ending(False, "Open", "Refuse"))] * 50)
    serving = fit_classifiers(CLASSIFIERS["naive-bayes"], material).serving
    opened, refused = (material.states.number((0, state)) for state in ("Open", "Refuse"))
    assert refused != GLOBAL_HEAD
    assert serving[refused] == serving[GLOBAL_HEAD] != serving[opened]
