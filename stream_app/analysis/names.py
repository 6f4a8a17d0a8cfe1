"""What a column's name says, however it is capitalised and punctuated."""

import re
from collections.abc import Collection


def words(name: str) -> list[str]:
    """`caseID`, `CASE_ID` and `Case Id` are all ["case", "id"]."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def squeezed(name: str) -> str:
    return "".join(char for char in name.casefold() if char.isalnum())


def mentions(name: str, vocabulary: Collection[str]) -> bool:
    """A flag such as `isclosed` mentions "closed"."""
    return any(word in vocabulary or word.removeprefix("is") in vocabulary for word in words(name))
