"""An XML file's tags as columns, a block at a time.

Calling Python for each of a log's millions of tags is what makes XES slow to read, and most tags are repeats.
So expat checks the file without calling back, and is then asked for the attributes of each different tag.
"""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn
from xml.parsers import expat

import numpy as np
import polars as pl

from stream_app.errors import InputError
from stream_app.logs.formats.log_file import LogFile, chunks
from stream_app.logs.limits import MAX_ROW_LENGTH, MAX_XML_NESTING
from stream_app.progress import task

_BLOCK_BYTES = 4 * 1024**2
_NO_DOCTYPE = "no DOCTYPE or entities in XES"
_PARTS = ("name", "key", "value")
# In well-formed XML every "<" begins a tag, except in comments and their like. A block may end within one.
_ASIDE = re.compile(r"<(?:!--.*?(?:-->|\Z)|\?.*?(?:\?>|\Z)|!\[CDATA\[.*?(?:\]\]>|\Z))", re.DOTALL)


class Block(NamedTuple):
    distinct: pl.DataFrame
    """The `name`, `key` and `value` of each different tag."""
    tags: pl.DataFrame
    """The opening tags in order: `tag`, a row of `distinct`; `depth`, 0 for the root; and `line`."""


def blocks(file: LogFile) -> Iterator[Block]:
    depth, line, unfinished = 0, 1, ""
    for text in _well_formed_text(file):
        whole, unfinished = _whole_tags(unfinished + text)
        spellings, order = _distinct(whole)
        try:
            distinct = _parsed(spellings)
        except expat.ExpatError:  # The block ends within a DOCTYPE, which expat has yet to report.
            _refuse(file, line, _NO_DOCTYPE)
        deeper, lines = (distinct[name].to_numpy()[order] for name in ("deeper", "lines"))
        line += whole.count("\n", 0, whole.find("<") if len(order) else None)
        tags = pl.DataFrame(
            {
                "tag": order,
                "depth": depth + np.cumsum(deeper, dtype=np.int32) - deeper,
                "line": line + np.cumsum(lines, dtype=np.uint32) - lines,
            }
        ).filter(deeper >= 0)
        depth, line = depth + int(deeper.sum()), line + int(lines.sum())
        if len(too_deep := tags["line"].filter(tags["depth"] >= MAX_XML_NESTING)):
            _refuse(file, too_deep[0], f"XML nested at most {MAX_XML_NESTING} deep")
        if len(unfinished) > MAX_ROW_LENGTH:
            _refuse(file, line, f"at most {MAX_ROW_LENGTH:,} characters in a tag")
        yield Block(distinct, tags)


def _well_formed_text(file: LogFile) -> Iterator[str]:
    """Each piece only once expat has accepted it."""

    def refuse(expected: str) -> NoReturn:
        _refuse(file, parser.CurrentLineNumber, expected)

    encodings = ["utf-8"]
    decoder = None
    parser = expat.ParserCreate()
    parser.XmlDeclHandler = lambda version, encoding, standalone: encodings.append(encoding or "utf-8")
    parser.StartDoctypeDeclHandler = lambda *_: refuse(_NO_DOCTYPE)
    with file.open() as stream, task(f"Reading {file.path.name}", file.size) as advance:
        for chunk in chunks(stream, _BLOCK_BYTES):
            try:
                parser.Parse(chunk)
                decoder = decoder or codecs.getincrementaldecoder(encodings[-1])()
                text = decoder.decode(chunk)
            except InputError:
                raise
            except (expat.ExpatError, LookupError, ValueError) as error:
                refuse(f"well-formed XML in the encoding that it declares: {str(error).split(': line')[0]}")
            if "\0" in text:
                refuse("UTF-8, or XML that declares its encoding")
            yield text
            advance(len(chunk))
    try:
        parser.Parse(b"", True)
    except expat.ExpatError:
        refuse("well-formed XML: the file is empty or cut short")
    yield "<"  # which shows that the last tag is whole


def _whole_tags(text: str) -> tuple[str, str]:
    """Cuts the text before its last tag, which may be unfinished. Comments leave only their line ends."""
    cut = max(text.rfind("<"), 0)
    has_asides = "!" in text or "?" in text
    if has_asides:
        cut = next(
            (aside.start() for aside in _ASIDE.finditer(text) if aside.start() < cut < aside.end()), cut
        )
    whole = text[:cut]
    if "\r" in whole:
        whole = whole.replace("\r\n", "\n").replace("\r", "\n")
    return _ASIDE.sub(lambda aside: "\n" * aside[0].count("\n"), whole) if has_asides else whole, text[cut:]


def _distinct(text: str) -> tuple[pl.Series, np.ndarray]:
    """The different tags, each without its "<" and with the text after it; and their order in the block."""
    # The CSV reader is the quickest way to split and count: "<" ends a row, and XML has no \x01.
    tags = pl.read_csv(
        ("tag" + text[text.find("<") :] if "<" in text else "tag<").encode(),
        eol_char="<",
        separator="\x01",
        quote_char=None,
        schema={"tag": pl.Categorical(pl.Categories.random())},
    ).to_series()
    distinct, order = tags.unique(), tags.to_physical().to_numpy()
    places = np.zeros(order.max(initial=0) + 1, np.uint32)
    places[distinct.to_physical().to_numpy()] = np.arange(len(distinct))
    return distinct.cast(pl.String), places[order]


def _parsed(spellings: pl.Series) -> pl.DataFrame:
    cells: list[str | None] = []
    empty: list[int] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda name, has: cells.extend((name, has.get("key"), has.get("value")))
    parser.EndElementHandler = lambda name: empty.append(len(cells) // 3 - 2)
    # A closing tag is parsed as an opening one. Those that open are left open, each inside the last.
    parser.Parse("<".join(["<all>", *spellings.str.strip_prefix("/").to_list()]))
    deeper = np.where(spellings.str.starts_with("/").to_numpy(), -1, 1).astype(np.int8)
    deeper[empty] = 0
    parts = {name: pl.Series(cells[first::3], dtype=pl.String) for first, name in enumerate(_PARTS, 3)}
    return pl.DataFrame(parts | {"deeper": deeper, "lines": spellings.str.count_matches("\n", literal=True)})


def _refuse(file: LogFile, line: int, expected: str) -> NoReturn:
    raise InputError(f"{file}: line {line}: expected {expected}") from None
