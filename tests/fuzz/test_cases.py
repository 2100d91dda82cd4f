"""Inputs that once broke a parser, and the odd values that a fuzzer is slow to find inside compiled code."""

import msgpack
import msgspec
import pytest

from peer.text.query import MAX_CHARACTERS, parse
from protocol.errors import BadInput, Violation
from protocol.framing import Decoder
from protocol.invitations import Invitation
from tests.fuzz import targets

ODD_VALUES = [
    *(None, True, -1, 2**63, 2**64 - 1, -(2**63), 1e308, float("nan"), float("inf"), "", b"", [], {}, {None: 1}),
    *("\x1b[2J\n" * 500, b"\xff" * 300, msgpack.Timestamp(2**40), msgpack.ExtType(5, b""), {1.5: [], b"a": {}}),
]


def spoilt(value):
    """Each way to put an odd value in one place."""
    yield from ODD_VALUES
    places = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for place, part in places:
        for odd in spoilt(part):
            yield value | {place: odd} if isinstance(value, dict) else [*value[:place], odd, *value[place + 1 :]]


def test_each_message_with_an_odd_value_in_any_place():
    for kind, seed in zip(targets.message_types(), targets.frame_seeds(), strict=True):
        assert targets.frames(seed, [kind]), f"the example of {kind} is not valid, so spoiling it shows nothing"
        for frame in spoilt(msgpack.unpackb(seed, strict_map_key=False)):
            targets.frames(msgpack.packb(frame), [kind])


@pytest.mark.parametrize(
    "data",
    [b"\x91" * 5000, b"\x81" * 5000, b"\xdd\xff\xff\xff\xff", b"\x81\x90\x00", b"\xa1\xff", b"\xc1", b"\x91\x00\x00"],
    ids=["deep lists", "deep maps", "huge list", "list as key", "not UTF-8", "unused byte", "left over"],
)
def test_frames_that_are_not_messages(data):
    assert not targets.frames(data)


def test_a_frame_cannot_unfold_to_gigabytes():
    data = b"\x94\x00\x01\xa0" + msgpack.packb([[{}] * 100_000] * 21)
    with pytest.raises(Violation, match="lists and maps"):
        Decoder().feed(len(data).to_bytes(4) + data)


def test_an_invitation_with_an_odd_value_in_any_place():
    for fields in spoilt(msgpack.unpackb(targets.invitation_seeds()[0])):
        targets.invitations(msgpack.packb(fields))


@pytest.mark.parametrize("address", ["", ":7477", "[.]:1", "[a..b]:1", "[:::]:1", "hub:0"])
def test_an_invitation_to_nowhere_is_refused(address):
    invitation = Invitation.parse(targets.invitation_seeds()[1].decode())
    with pytest.raises(BadInput, match="address"):
        Invitation.parse(str(msgspec.structs.replace(invitation, addresses=[address])))


@pytest.mark.parametrize(
    "text",
    [
        *(seed[1:].decode() for seed in targets.query_seeds()[:3]),
        *("İn:x", "ın:x", "AFTER:٢٠٢٠", "after:0001", "before:9999-12-31", "after:0000", "type:*", "name:*", 'in:""'),
        *("OR OR OR", "-a OR -b", "+", "-\u00ad*", "\u0640*", '"\u0640"', "a/\u0640*", "ﷺ" * 300 + "*", "\udcff*"),
        *(
            unit * (MAX_CHARACTERS // len(unit))
            for unit in ("a ", "a-", "“", "東", "ﷺ", "a OR ", "ab* ", "+a ", "name:")
        ),
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_queries(text):
    for languages in range(len(targets.LANGUAGES)):
        targets.queries(bytes([languages]) + text.encode(errors="surrogateescape"))


def test_a_pasted_paragraph_is_within_the_limits():
    text = " ".join(f"well-known{number} (state-of-the-art), 3.{number}%" for number in range(200))
    assert parse(text, ("en",)).scored
