"""A bundle is data: whole, checked and of a known format, or refused."""

import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from stream_app.errors import InputError
from stream_app.forecast.bundle import load_bundle, save_bundle, versioned
from stream_app.logs.sample import sample_process
from stream_app.process.process_file import amended
from stream_app.training.train import train
from tests.papers.logs import invoices, open_examples

SHIPPED = Path(__file__).parents[2] / "models" / "sample-auto"
FILES = ["manifest.json", "model.json", "states.json", "weights.npz"]


@pytest.fixture
def bundle(tmp_path):
    return Path(shutil.copytree(SHIPPED, tmp_path / "bundle"))


def edit_manifest(bundle, change):
    manifest = json.loads((bundle / "manifest.json").read_text())
    change(manifest)
    (bundle / "manifest.json").write_text(json.dumps(manifest))


def vouch_for(bundle, name):
    checksum = hashlib.sha256((bundle / name).read_bytes()).hexdigest()
    edit_manifest(bundle, lambda manifest: manifest["checksums"].update({name: checksum}))


def test_the_shipped_bundle_fits_todays_features_and_sample():
    model = load_bundle(SHIPPED)
    assert amended(model.process, cases={"abandon_after": None, "rescore_after": None}) == sample_process()
    unseen = open_examples(invoices(300, seed=1), model)
    low, middle, high = model.forecast(unseen.moments).remaining.T
    truth = unseen.remaining
    assert np.abs(middle - truth).mean() < 0.8 * np.abs(np.median(truth) - truth).mean()
    assert 0.72 < ((low <= truth) & (truth <= high)).mean() < 0.88


def test_the_version_follows_the_content(bundle):
    model = load_bundle(bundle)
    assert versioned(model).version == model.version
    model.time.widths[0] += 0.01
    assert versioned(model).version != model.version


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_short_is_refused(bundle, name):
    (bundle / name).write_bytes((bundle / name).read_bytes()[:-20])
    with pytest.raises(InputError, match="the bundle is damaged"):
        load_bundle(bundle)


@pytest.mark.parametrize("name", FILES)
def test_a_missing_file_is_named(bundle, name):
    (bundle / name).unlink()
    with pytest.raises(InputError, match=name):
        load_bundle(bundle)


def test_an_edited_process_is_refused(bundle):
    edit_manifest(bundle, lambda manifest: manifest["process"]["sla"].update(within="1d"))
    with pytest.raises(InputError, match="process does not match its checksum"):
        load_bundle(bundle)


def test_a_newer_format_is_refused_whatever_else_it_holds(bundle):
    (bundle / "manifest.json").write_text('{"casecast_bundle": 2, "version": []}')
    with pytest.raises(InputError, match="expected bundle format 1, found 2; upgrade Casecast"):
        load_bundle(bundle)


def test_another_versions_features_are_refused(bundle):
    edit_manifest(bundle, lambda manifest: manifest["features"].insert(7, "pace"))
    with pytest.raises(InputError, match="expected this version's features, found another's"):
        load_bundle(bundle)


def test_pickled_weights_are_not_loaded(bundle):
    np.savez(bundle / "weights.npz", a0=np.array([{"any": "object"}]))
    vouch_for(bundle, "weights.npz")
    with pytest.raises(InputError, match="allow_pickle=False"):
        load_bundle(bundle)


def test_only_listed_classes_are_built(bundle):
    path = bundle / "model.json"
    path.write_text(path.read_text().replace('"part":"Waits"', '"part":"Path"'))
    vouch_for(bundle, "model.json")
    with pytest.raises(InputError, match=r"damaged \('Path'\)"):
        load_bundle(bundle)


def test_saving_replaces_a_bundle_and_leaves_nothing_beside_it(bundle):
    model = train(invoices(40), sample_process(), "average")
    save_bundle(model, bundle)
    assert load_bundle(bundle).version == model.version
    assert [path.name for path in bundle.parent.iterdir()] == ["bundle"]


def test_saving_never_replaces_other_files(bundle):
    (bundle / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="expected a new folder or a bundle to replace, found other files"):
        save_bundle(load_bundle(SHIPPED), bundle)
    assert (bundle / "notes.txt").read_text() == "mine"


def test_a_full_disk_leaves_the_earlier_bundle(bundle, monkeypatch):
    def full(path, data):
        raise OSError(28, "No space left on device")

    model = load_bundle(bundle)
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(InputError, match="No space left on device"):
        save_bundle(model, bundle)
    assert load_bundle(bundle).version == model.version
    assert [path.name for path in bundle.parent.iterdir()] == ["bundle"]
