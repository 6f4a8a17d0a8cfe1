import pytest

from stream_app.logs.read import read_log
from stream_app.process.process_file import amended
from tests.logs.files import PROCESS


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Saves text or bytes under a name and reads it. Keywords are keys of [log]."""
    folder = tmp_path_factory.mktemp("logs")

    def saved_and_read(content, process=PROCESS, name="log.csv", **log):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_log(folder / name, amended(process, log=log))

    return saved_and_read
