"""What must hold of each parser for any bytes, and the inputs that a fuzzer starts from."""

import base64
import importlib
import pkgutil
import zlib
from contextlib import suppress
from functools import cache

import msgpack
import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec import inspect

import protocol
from peer.text.query import MAX_CHARACTERS, parse
from peer.text.words import tokens_of, words_of
from protocol.addresses import split_address
from protocol.certificates import make_root
from protocol.errors import BadInput, Violation
from protocol.framing import Decoder, Frame, Kind, encode, validated
from protocol.invitations import Invitation
from protocol.message import Request, reply_type
from protocol.search import MAX_CONDITIONS, MAX_TERMS, Query

LANGUAGES = [("en",), ("de", "en"), ("tr", "el", "ru"), ("zh", "ar", "hi")]


@cache
def message_types():
    """Every request, and every reply."""
    for module in pkgutil.iter_modules(protocol.__path__):
        importlib.import_module(f"protocol.{module.name}")
    requests = [kind for kind in Request.__subclasses__() if kind.__module__.startswith("protocol.")]
    return list(dict.fromkeys([*requests, *map(reply_type, requests)]))


def frames(data, kinds=None):
    """Only a Violation is raised, how bytes arrive makes no difference, and what is accepted can be passed on."""
    accepted = False
    for stream in (data, len(data).to_bytes(4) + data):
        found = _decoded([stream])
        middle = len(stream) // 2
        assert repr(_decoded([stream[:middle], stream[middle:]])) == repr(found)
        for frame in found or ():
            for kind in kinds or message_types():
                try:
                    message = validated(frame.body, kind)
                except Violation as violation:
                    assert len(str(violation)) < 1000 and str(violation).isprintable()
                else:
                    (again,) = Decoder().feed(encode(Frame(Kind.REPLY, frame.number, "", message)))
                    assert validated(again.body, kind) == message
                    accepted = True
    return accepted


def _decoded(pieces):
    decoder = Decoder()
    with suppress(Violation):
        return [frame for piece in pieces for frame in decoder.feed(piece)]


def invitations(data):
    """Only BadInput is raised, on one line. The checksum is also made right, or nothing would get past it."""
    sealed = "spina1_" + base64.urlsafe_b64encode(data + zlib.crc32(data).to_bytes(4)).decode()
    for text in (data.decode(errors="surrogateescape"), sealed):
        try:
            invitation = Invitation.parse(text)
        except BadInput as error:
            assert str(error).isprintable()
        else:
            assert Invitation.parse(str(invitation)) == invitation
            assert all(split_address(address)[0].encode("idna") for address in invitation.addresses)


def queries(data):
    """A query within the limits is parsed, and every node accepts what it is parsed to."""
    languages, text = LANGUAGES[sum(data[:1]) % len(LANGUAGES)], data[1:].decode(errors="surrogateescape")
    try:
        query = parse(text, languages)
    except BadInput:
        operators = sum(map(text.count, '+-*:"“„«')) + 2 * text.count("OR")
        terms = sum(len(words_of(token)) for token in tokens_of(text)) * 2 * len(languages)
        assert len(text) > MAX_CHARACTERS or operators > MAX_CONDITIONS or terms > MAX_TERMS
    else:
        (frame,) = Decoder().feed(encode(Frame(Kind.REQUEST, 1, "", query)))
        assert validated(frame.body, Query) == query


def example(kind):
    """A value of this type with every field filled in."""
    match kind:
        case inspect.StructType() if kind.array_like:
            return [example(field.type) for field in kind.fields]
        case inspect.StructType():
            return {field.encode_name: example(field.type) for field in kind.fields}
        case inspect.TupleType():
            return [example(item) for item in kind.item_types]
        case inspect.CollectionType():
            return [example(kind.item_type)] * (kind.min_length or 1)
        case inspect.DictType():
            return {example(kind.key_type): example(kind.value_type)}
        case inspect.UnionType():
            return example(kind.types[0])
        case inspect.LiteralType():
            return kind.values[0]
        case inspect.BytesType():
            return b"x" * (kind.min_length or 1)
        case inspect.IntType():
            return kind.ge or 1
    return {inspect.FloatType: 1.0, inspect.StrType: "a", inspect.BoolType: True}.get(type(kind))


def frame_seeds():
    return [msgpack.packb([0, 1, "Name", example(inspect.type_info(kind))]) for kind in message_types()]


def invitation_seeds():
    root = make_root(Ed25519PrivateKey.from_private_bytes(bytes(32)))
    invitation = Invitation(root, ["hub.example.org:7477", "[::1]:1"], b"secret" * 4, "peer")
    return [msgspec.msgpack.encode(invitation), str(invitation).encode()]


def query_seeds():
    texts = [
        '+heat "boundary layer" -draft OR turb* C++ kim@example.org',
        'name:"a b" type:*.pdf in:x\\y -peer:Kim author:Lee,J after:2020-1-2 before:1999',
        "„Müller“ «ΟΔΟΣ» İstanbul 東京タワー ภาษาไทย 한국어* ﷺ ½ ﬁn ① ㍿ é́ a\u00adb ＡＢ＊",
    ]
    return [bytes([number]) + text.encode() for number in range(len(LANGUAGES)) for text in texts]


TARGETS = {
    "frames": (frames, frame_seeds),
    "invitations": (invitations, invitation_seeds),
    "queries": (queries, query_seeds),
}
