"""Quantities as people say them."""

_UNITS = (("days", 86_400), ("hours", 3_600), ("minutes", 60))


def span(seconds: float) -> str:
    """A length of time in its largest natural unit, such as "2.9 days" or "45 minutes"."""
    unit, size = next(((unit, size) for unit, size in _UNITS if abs(seconds) >= size), ("seconds", 1))
    amount = seconds / size
    number = f"{amount:,.0f}" if abs(amount) >= 10 else f"{amount:.1f}".removesuffix(".0")
    return f"{number} {unit.removesuffix('s') if number == '1' else unit}"


def printable(text: str) -> str:
    """Users' text with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
