import pytest

from benchmarks.speed.fingerprints import Fingerprints, WrongOutputError

RECORDS = [(b"a", b"1"), (b"a", b"2"), (b"b", b"1")]


@pytest.mark.parametrize(
    "found",
    [RECORDS[1:], [*RECORDS, RECORDS[0]], [*RECORDS[:2], (b"b", b"2")], [*RECORDS[:2], (b"c", b"1")]],
    ids=["missing", "repeated", "another value", "another key"],
)
def test_a_contender_may_change_the_order_and_nothing_else(found):
    expected = Fingerprints()
    expected.add(RECORDS)
    expected.check(reversed(RECORDS), "peer")
    with pytest.raises(WrongOutputError, match="peer: expected 3 records"):
        expected.check(found, "peer")
