"""The lines of a text file, whatever ends them."""

from collections.abc import Iterator
from io import TextIOWrapper

from stream_app.errors import InputError
from stream_app.logs.formats.log_file import LogFile
from stream_app.logs.limits import MAX_ROW_LENGTH


class TextLines:
    """A reader sets `row_length` to 0 after each row, since a quoted cell may run over many lines."""

    def __init__(self, file: LogFile, encoding: str | None) -> None:
        self._file, self._encoding = file, encoding
        self.row_length = 0

    def __iter__(self) -> Iterator[str]:
        number = 1
        try:
            with TextIOWrapper(self._file.open(), self._encoding or "utf-8-sig") as text:  # type: ignore[type-var]
                while line := text.readline(MAX_ROW_LENGTH + 1):
                    self.row_length += len(line)
                    if self.row_length > MAX_ROW_LENGTH:
                        raise self._fault(number, f"expected at most {MAX_ROW_LENGTH:,} characters in a row")
                    yield line
                    number += 1
        except UnicodeError as error:
            raise self._undecodable(number, error) from None
        except LookupError:
            raise InputError(f'expected an encoding such as "cp1252", found {self._encoding!r}') from None

    def _undecodable(self, number: int, error: UnicodeError) -> InputError:
        found = str(error)
        if isinstance(error, UnicodeDecodeError):
            number += len(error.object[: error.start + 1].splitlines()) - 1
            found = f"the byte 0x{error.object[error.start]:02x}"
        return self._fault(
            number,
            f"expected {self._encoding or 'UTF-8'} text, found {found}; "
            'set `encoding` under [log] (--encoding for init), such as "cp1252" or "utf-16"',
        )

    def _fault(self, number: int, message: str) -> InputError:
        return InputError(f"{self._file}: line {number}: {message}")
