"""An XML file's tags as columns, a block at a time.

Parsing each of a log's millions of tags is what makes XES slow to read, and most of them are repeats. So a
block is split at every "<", expat parses each different tag once, and the nesting is checked on arrays.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, NoReturn
from xml.parsers import expat

import numpy as np
import polars as pl

from stream_app.errors import InputError
from stream_app.logs.formats.log_file import LogFile, chunks
from stream_app.logs.limits import MAX_ROW_LENGTH, MAX_XML_NESTING
from stream_app.progress import task

_BLOCK_BYTES = 4 * 1024**2
_PARTS = ("name", "key", "value")
# Comments and their like, in which "<" is text. The block may end before they do.
_ASIDE = re.compile(r"<(?:!--.*?(?:-->|\Z)|\?.*?(?:\?>|\Z)|!\[CDATA\[.*?(?:\]\]>|\Z))", re.DOTALL)


class Block(NamedTuple):
    distinct: pl.DataFrame
    """The `name`, `key` and `value` of each different tag."""
    tags: pl.DataFrame
    """The opening tags in order: `tag`, a row of `distinct`; `depth`, 0 for the root; and `line`."""


class _MalformedError(Exception):
    """Where and how is for expat to say."""


def blocks(file: LogFile) -> Iterator[Block]:
    count = 0
    try:
        scanner = _Scanner(str(file), _declared_encoding(file.head))
        with file.open() as stream, task(f"Reading {file.path.name}", file.size) as advance:
            for chunk in chunks(stream, _BLOCK_BYTES):
                count += 1
                yield scanner.scan(chunk)
                advance(len(chunk))
        yield scanner.finish()
    except (_MalformedError, expat.ExpatError, pl.exceptions.ComputeError, UnicodeError) as error:
        _explain(file, count, error)


class _Scanner:
    def __init__(self, source: str, encoding: str) -> None:
        self._source = source
        try:
            "".encode(encoding)  # Unlike the next line, this refuses codecs that are not for text.
            self._decoder = codecs.getincrementaldecoder(encoding)()
        except LookupError:
            self._refuse(1, f"expected an encoding such as UTF-8, found {encoding!r}")
        self._unfinished, self._line, self._roots = "", 1, 0
        self._open_names = np.empty(0, np.uint64)

    def scan(self, chunk: bytes) -> Block:
        whole, self._unfinished = _whole_tags(self._unfinished + self._decoder.decode(chunk))
        block = self._block(whole)
        if len(self._unfinished) > MAX_ROW_LENGTH:
            self._refuse(self._line, f"expected at most {MAX_ROW_LENGTH:,} characters in a tag")
        return block

    def finish(self) -> Block:
        block = self._block(_whole_tags(self._unfinished + "<")[0])
        if len(self._open_names) or self._roots != 1:
            raise _MalformedError
        return block

    def _block(self, text: str) -> Block:
        self._line += text.count("\n", 0, text.find("<") if "<" in text else None)
        spellings, order = _split(text)
        distinct = _parsed(spellings)
        deeper, lines = (distinct[name].to_numpy()[order] for name in ("deeper", "lines"))
        depth = np.cumsum(deeper, dtype=np.int32) - deeper + len(self._open_names)
        line = np.cumsum(lines, dtype=np.uint32) - lines + self._line
        self._line += int(lines.sum())
        if len(too_deep := line[(depth >= MAX_XML_NESTING) & (deeper >= 0)]):
            self._refuse(too_deep[0], f"expected XML nested at most {MAX_XML_NESTING} deep")
        paired = np.flatnonzero(deeper)
        self._match(distinct["name"].hash().to_numpy()[order[paired]], depth[paired], deeper[paired] < 0)
        tags = pl.DataFrame({"tag": order, "depth": depth, "line": line}).filter(deeper >= 0)
        self._roots += int((tags["depth"] == 0).sum())
        return Block(distinct, tags)

    def _match(self, names: np.ndarray, depth: np.ndarray, closes: np.ndarray) -> None:
        """Among the tags of one level, each closing tag must follow an opening tag of its name."""
        still_open = len(self._open_names)
        levels = np.concatenate([np.arange(still_open), depth - closes])
        if levels.min(initial=0) < 0:
            raise _MalformedError
        by_level = np.argsort(levels.astype(np.int8), kind="stable")
        names = np.concatenate([self._open_names, names])[by_level]
        closing = np.flatnonzero(np.concatenate([np.zeros(still_open, bool), closes])[by_level])
        if (names[closing] != names[closing - 1]).any():
            raise _MalformedError
        self._open_names = np.delete(names, np.concatenate([closing, closing - 1]))

    def _refuse(self, line: int, message: str) -> NoReturn:
        raise InputError(f"{self._source}: line {line}: {message}") from None


def _declared_encoding(head: bytes) -> str:
    declared = []
    parser = expat.ParserCreate()
    parser.XmlDeclHandler = lambda version, encoding, standalone: declared.append(encoding)
    with suppress(expat.ExpatError, LookupError, ValueError):
        parser.Parse(head.partition(b">")[0] + b">\0")
    return next(filter(None, declared), "utf-8")


def _whole_tags(text: str) -> tuple[str, str]:
    """Cuts the text before its last tag, which may be unfinished. Comments leave only their line ends."""
    cut = max(text.rfind("<"), 0)
    has_asides = "!" in text or "?" in text
    if has_asides:
        cut = min(cut, next((aside.start() for aside in _ASIDE.finditer(text) if aside.end() > cut), cut))
    whole = text[:cut]
    if "\r" in whole:
        whole = whole.replace("\r\n", "\n").replace("\r", "\n")
    return _ASIDE.sub(lambda aside: "\n" * aside[0].count("\n"), whole) if has_asides else whole, text[cut:]


def _split(text: str) -> tuple[pl.Series, np.ndarray]:
    """The different tags, each without its "<" and with the text after it; and their order in the block."""
    spellings = pl.Categories.random()
    # The CSV reader is the quickest way to split and count: "<" ends a row, and XML has no \x01.
    tags = pl.read_csv(
        ("tag" + text[text.find("<") :] if "<" in text else "tag<").encode(),
        eol_char="<",
        separator="\x01",
        quote_char=None,
        schema={"tag": pl.Categorical(spellings)},
    ).to_series()
    if tags.has_nulls():
        raise _MalformedError
    distinct, order = tags.unique(), tags.to_physical().to_numpy()
    places = np.zeros(order.max(initial=0) + 1, np.uint32)
    places[distinct.to_physical().to_numpy()] = np.arange(len(distinct))
    return distinct.cast(pl.String), places[order]


def _parsed(spellings: pl.Series) -> pl.DataFrame:
    closes = spellings.str.starts_with("/")
    cells: list[str | None] = []
    empty: list[int] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda name, given: cells.extend(
        (name, given.get("key"), given.get("value"))
    )
    parser.EndElementHandler = lambda name: empty.append(len(cells) // 3 - 2)
    # A closing tag is parsed as an opening one. Those that open are left open, each inside the last.
    parser.Parse("<".join(["<all>", *spellings.str.strip_prefix("/").to_list(), "end/>"]))
    if len(cells) != 3 * (len(spellings) + 2):
        raise _MalformedError
    deeper = np.where(closes.to_numpy(), -1, 1).astype(np.int8)
    deeper[empty[:-1]] = 0
    columns = {name: pl.Series(cells[3 + at : -3 : 3], dtype=pl.String) for at, name in enumerate(_PARTS)}
    return pl.DataFrame(
        columns | {"deeper": deeper, "lines": spellings.str.count_matches("\n", literal=True)}
    )


def _explain(file: LogFile, blocks_read: int, noticed: Exception) -> NoReturn:
    """Parses the file in the usual, slower way, up to the block in which a fault was noticed."""

    def refuse(expected: str) -> NoReturn:
        raise InputError(f"{file}: line {parser.CurrentLineNumber}: expected {expected}") from None

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = lambda *_: refuse("no DOCTYPE or entities in XES")
    try:
        with file.open() as stream:
            for chunk in islice(chunks(stream, _BLOCK_BYTES), blocks_read):
                parser.Parse(chunk)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        noticed = error
    else:
        if not isinstance(noticed, UnicodeError):
            refuse("well-formed XML: the file is empty or cut short")
    refuse(f"well-formed XML in the encoding that it declares: {str(noticed).partition(': line')[0]}")
