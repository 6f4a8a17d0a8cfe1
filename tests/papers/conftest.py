import pytest

from stream_app.training.classical import fit


@pytest.fixture(scope="package", autouse=True)
def brief_cross_validation():
    """One small state is enough to run every setting."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fit, "_BRIEF", (1, 150))
        yield
