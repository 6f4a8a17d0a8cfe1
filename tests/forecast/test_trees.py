"""Our own form of the trees gives LightGBM's answers."""

import lightgbm
import numpy as np
import pytest

from stream_app.training.binning import learn_binning
from stream_app.training.trees import Rows, forest_of, grow


@pytest.mark.parametrize("rows", [1, 16, 17, 3_000])
@pytest.mark.parametrize("leaves", [2, 24])
def test_scores_equal_lightgbms(monkeypatch, leaves, rows):
    boosters, train = [], lightgbm.train
    monkeypatch.setattr(lightgbm, "train", lambda *given: boosters.append(train(*given)) or boosters[0])
    random = np.random.default_rng(leaves)
    bins = random.integers(0, 48, (6, 3_000), np.uint8)
    target = np.sin(bins[0] / 5) * bins[1] + (bins[2] > 30) * 9 + random.normal(size=3_000)
    trees = grow(Rows(bins, target, np.ones(3_000), np.zeros(3_000), 3_000), 12, {"num_leaves": leaves})
    asked = np.ascontiguousarray(bins[:, :rows])
    assert max(len(tree.splits) for tree in trees) == leaves - 1
    np.testing.assert_allclose(forest_of([trees]).scores(asked)[0], boosters[0].predict(asked.T), atol=1e-4)


def test_numbers_keep_their_order_and_a_missing_one_has_its_own_bin():
    seen = np.array([[*range(100), np.nan]], np.float32)
    binning = learn_binning(seen, {}, np.zeros(101), np.arange(101))
    (bins,) = binning.bins(np.array([[np.nan, 0, 50, 99, np.inf]], np.float32)).tolist()
    assert bins[0] < bins[1] < bins[2] < bins[3] == bins[4]


def test_categories_are_ranked_by_their_effect_and_rare_ones_have_none():
    codes = np.repeat([0, 1, 2], [50, 50, 2])
    target = np.array([5.0, -5.0, 100.0])[codes]
    binning = learn_binning(codes[None].astype(np.float32), {0: 4}, target, np.arange(102))
    high, low, rare, unseen = binning.bins(np.array([[0, 1, 2, 3]], np.float32))[0]
    assert low < rare == unseen < high
