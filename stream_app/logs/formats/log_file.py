"""A file's bytes, gzipped or not."""

import gzip
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import IO, Self

from stream_app.errors import InputError
from stream_app.logs.limits import MAX_FILE_BYTES

_GZIP = b"\x1f\x8b"


@dataclass(frozen=True)
class LogFile:
    path: Path
    size: int
    line_count: int
    head: bytes

    @classmethod
    def measure(cls, path: Path) -> Self:
        """Passes over the file without keeping it, so that one too large or damaged costs no memory."""
        size = line_feeds = returns = 0
        try:
            if path.exists() and not path.is_file():
                raise InputError(f"{path}: expected a file, found a {'folder' if path.is_dir() else 'pipe'}")
            check_bytes(path, path.stat().st_size)
            with _open(path) as stream:
                head = stream.read(512)
                stream.seek(0)
                for chunk in chunks(stream):
                    size += len(chunk)
                    check_bytes(path, size)
                    line_feeds += chunk.count(b"\n")
                    returns += 0 if line_feeds else chunk.count(b"\r")
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{path}: the gzip file is damaged or cut short: {error}") from None
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        return cls(path, size, line_feeds or returns, head)

    def open(self) -> BufferedIOBase:
        return _open(self.path)

    def content(self) -> Path | bytes:
        """For the readers that need the whole file at once."""
        with self.open() as stream:
            return stream.read() if isinstance(stream, gzip.GzipFile) else self.path

    @property
    def suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    def __str__(self) -> str:
        return str(self.path)


def chunks(stream: BufferedIOBase | IO[bytes], size: int = 256 * 1024) -> Iterator[bytes]:
    while chunk := stream.read(size):
        yield chunk


def check_bytes(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{path}: expected at most {MAX_FILE_BYTES >> 30} GiB after decompression, found more"
        )


def _open(path: Path) -> BufferedIOBase:
    with path.open("rb") as stream:
        compressed = stream.read(len(_GZIP)) == _GZIP
    return gzip.open(path) if compressed else path.open("rb")
