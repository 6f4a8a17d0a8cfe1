"""Numbers that stand for texts, because compiled code has no quick strings."""

from collections.abc import Callable, Iterable
from typing import Any

from stream_app.process.case import BASES

# Every set of symbols begins with these.
_WORDS = (None, False, True, "timer", "event", *BASES)
FALSE, TIMER_WORD, FIRST_BASIS = map(_WORDS.index, (False, "timer", BASES[0]))


class Symbols(dict[Any, int]):
    """Looking a text up numbers it. An alert's reasons are one text, as a tuple."""

    def __init__(self, texts: Iterable[Any] = _WORDS) -> None:
        self.texts = list(texts)
        super().__init__(zip(self.texts, range(len(self.texts)), strict=True))

    def __missing__(self, text: Any) -> int:
        number = self[text] = len(self.texts)
        self.texts.append(text)
        return number


class Spellings(dict[str | None, int]):
    """The symbol for each way that a text has been spelt."""

    def __init__(self, symbols: Symbols, tidy: Callable[[str], str]) -> None:
        super().__init__({None: 0})
        self._symbols, self._tidy = symbols, tidy

    def __missing__(self, spelling: str) -> int:
        number = self[spelling] = self._symbols[self._tidy(spelling)]
        return number
