"""An XML file's tags as columns, a block at a time.

Calling Python for each of a log's millions of tags is what makes XES slow to read. But most tags are repeats.
So expat first checks a block with no callbacks; the block, now known to be well-formed, is split at every
"<"; and expat parses each distinct tag once.
"""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn
from xml.parsers import expat

import polars as pl

from stream_app.errors import InputError
from stream_app.logs.formats.log_file import LogFile, chunks
from stream_app.logs.limits import MAX_ROW_LENGTH, MAX_XML_NESTING
from stream_app.progress import task

_BLOCK_BYTES = 4 * 1024**2
# The places where "<" may be text. The last group is empty where the block ends first.
_ASIDE = re.compile(
    r"<(?:!--.*?(?=-->|\Z)|\?.*?(?=\?>|\Z)|!\[CDATA\[.*?(?=\]\]>|\Z))(-->|\?>|\]\]>|)", re.DOTALL
)
_LINE_END = r"\r\n?|\n"


class Block(NamedTuple):
    distinct: pl.DataFrame
    """The `name`, `key` and `value` of each different tag."""
    tags: pl.DataFrame
    """The opening tags in order: `tag`, a row of `distinct`; `depth`, 0 for the root; and `line`."""


def blocks(file: LogFile) -> Iterator[Block]:
    scanner = _Scanner(str(file))
    with file.open() as stream, task(f"Reading {file.path.name}", file.size) as advance:
        for chunk in chunks(stream, _BLOCK_BYTES):
            yield scanner.scan(chunk)
            advance(len(chunk))
    yield scanner.scan(b"")


class _Scanner:
    def __init__(self, source: str) -> None:
        self._source = source
        self._unfinished, self._depth, self._line = "", 0, 1
        self._decoder: codecs.IncrementalDecoder = codecs.getincrementaldecoder("utf-8")()
        self._checker = expat.ParserCreate()
        self._checker.XmlDeclHandler = self._declared
        self._checker.StartDoctypeDeclHandler = lambda *_: self._refuse(
            "expected no DOCTYPE or entities in XES"
        )

    def scan(self, chunk: bytes) -> Block:
        """An empty chunk is the end of the file."""
        text = self._unfinished + self._checked(chunk)
        whole, self._unfinished = _whole_tags(text) if chunk else (_whole_tags(text + "<")[0], "")
        if len(self._unfinished) > MAX_ROW_LENGTH:
            self._refuse(f"expected at most {MAX_ROW_LENGTH:,} characters in a tag")
        before, _, rest = whole.partition("<")
        self._line += len(re.findall(_LINE_END, before))
        pieces = pl.Series([rest]).str.split("<").explode() if rest else pl.Series(dtype=pl.String)
        spellings = pieces.unique()
        return self._placed(_parsed(spellings), pieces.cast(pl.Enum(spellings)).to_physical().cast(pl.UInt32))

    def _checked(self, chunk: bytes) -> str:
        try:
            self._checker.Parse(chunk, not chunk)
            return self._decoder.decode(chunk)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code) if chunk else "the file is empty or cut short"
            hint = "; is it in the encoding that it declares?" if "invalid token" in cause else ""
            self._refuse(f"expected well-formed XML: {cause}{hint}")
        except InputError:
            raise
        except (LookupError, ValueError) as error:
            self._refuse(f"expected XML that declares UTF-8, UTF-16 or a one-byte encoding: {error}")

    def _declared(self, version: str, encoding: str | None, standalone: int) -> None:
        "".encode(encoding or "utf-8")  # Raises LookupError for codecs that are not for text.
        self._decoder = codecs.getincrementaldecoder(encoding or "utf-8")()

    def _placed(self, distinct: pl.DataFrame, order: pl.Series) -> Block:
        deeper, lines = distinct["deeper"][order], distinct["lines"][order]
        tags = pl.DataFrame(
            {
                "tag": order,
                "depth": deeper.cum_sum() - deeper + self._depth,
                "line": lines.cum_sum() - lines + self._line,
            }
        ).filter(deeper >= 0)
        self._depth, self._line = self._depth + int(deeper.sum()), self._line + int(lines.sum())
        if len(too_deep := tags["line"].filter(tags["depth"] >= MAX_XML_NESTING)):
            self._refuse(f"expected XML nested at most {MAX_XML_NESTING} deep", too_deep[0])
        return Block(distinct, tags)

    def _refuse(self, message: str, line: int | None = None) -> NoReturn:
        raise InputError(
            f"{self._source}: line {line or self._checker.CurrentLineNumber}: {message}"
        ) from None


def _whole_tags(text: str) -> tuple[str, str]:
    """Cuts the text before its last tag, which may be unfinished. Comments leave only their line ends."""
    cut = max(text.rfind("<"), 0)
    if "!" not in text and "?" not in text:
        return text[:cut], text[cut:]
    for aside in _ASIDE.finditer(text):
        if aside.end() > cut:
            cut = aside.start()
    whole = _ASIDE.sub(lambda aside: "\n" * len(re.findall(_LINE_END, aside[0])), text[:cut])
    return whole, text[cut:]


def _parsed(spellings: pl.Series) -> pl.DataFrame:
    """Each spelling is a tag without its "<", and the text after it."""
    closes = spellings.str.starts_with("/")
    rows: list[list[str | int | None]] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda name, given: rows.append(
        [name, given.get("key"), given.get("value"), 1]
    )
    parser.EndElementHandler = lambda name: rows[-1].__setitem__(3, 0)
    # A closing tag stands in as an empty element. The others are left open, each inside the last.
    parser.Parse("<".join(["<all>", *spellings.set(closes, "closing/>")]))
    schema = {"name": pl.String, "key": pl.String, "value": pl.String, "deeper": pl.Int32}
    return pl.DataFrame(rows[1:], schema=schema, orient="row").with_columns(
        pl.col("deeper") - closes.cast(pl.Int32), lines=spellings.str.count_matches(_LINE_END)
    )
