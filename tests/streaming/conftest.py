import pytest

from stream_app.forecast.bundle import save_bundle
from stream_app.logs.read import read_log
from stream_app.logs.sample import sample_log, sample_process
from stream_app.training.train import train
from tests.streaming.stack import Stack


@pytest.fixture(scope="session")
def invoices(tmp_path_factory):
    """A short simulated log, as a file."""
    path = tmp_path_factory.mktemp("log") / "invoices.csv"
    sample_log(cases=300).write_csv(path)
    return path


@pytest.fixture(scope="session")
def bundle_for(invoices, tmp_path_factory):
    def trained(process):
        folder = tmp_path_factory.mktemp("bundle") / "model"
        save_bundle(train(read_log(invoices, process), process, "average"), folder)
        return folder

    return trained


@pytest.fixture(scope="session")
def bundle(bundle_for):
    return bundle_for(sample_process())


@pytest.fixture
def stack(name, broker, redis_url, bundle, tmp_path):
    stack = Stack(name, broker, redis_url, bundle, tmp_path)
    yield stack
    stack.close()
