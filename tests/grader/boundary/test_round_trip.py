"""Whatever data is encoded on one side is the same data when it is decoded on the other."""

import os
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from dojo.grader.boundary.channel import Channel
from dojo.grader.boundary.decoder import Decoder
from dojo.grader.boundary.encoder import Encoder
from dojo.grader.boundary.side import Side
from dojo.grader.boundary.table import Table
from dojo.grader.standins import same, snapshot

KEYS = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**200), 2**200)
    | st.floats(allow_nan=False)
    | st.text(st.characters(), max_size=8)
    | st.binary(max_size=8)
    | st.fractions()
    | st.datetimes(),
    lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=3),
    max_leaves=4,
)
DATA = st.recursive(
    KEYS | st.sets(KEYS, max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


class End:
    def __init__(self, parity):
        self.table, side = Table(parity), Side([], [])
        self.encoder = Encoder(self.table, side)
        self.decoder = Decoder(self.table, SimpleNamespace(side=side))

    def send(self, other, *body):
        channel = Channel(*os.pipe())
        try:
            channel.send(self.encoder.message(0, body))
            return other.decoder.message(channel.receive())[1]
        finally:
            channel.close()


@given(DATA)
def test_data_arrives_unchanged(value):
    (arrived,) = End(0).send(End(1), value)

    assert same(arrived, value)
    assert same(snapshot(value), value)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 9), DATA), max_size=6))
def test_both_copies_agree_after_changes_on_either_side(changes):
    ends, original = (End(0), End(1)), [[]]
    copies = (original, *ends[0].send(ends[1], original))

    for side, position, value in changes:
        lists = [copies[side], *(item for item in copies[side] if type(item) is list)]
        lists[position % len(lists)].insert(position, value)
        ends[side].send(ends[not side])

        assert same(*copies)


def test_containers_that_nothing_holds_are_forgotten_on_both_sides():
    judge, student = End(0), End(1)

    kept = [judge.send(student, {"round": [number]}) for number in range(100)]

    assert len(kept) == 100
    assert len(judge.table.tracked) == len(student.table.tracked) <= 4
