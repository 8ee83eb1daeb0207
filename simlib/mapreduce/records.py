"""What passes between steps: a line of key, order and payload, in ASCII, which both Hadoop and Spark leave intact."""

from base64 import b64decode, b64encode
from typing import Any, NamedTuple

import msgspec

ORDINAL_BITS = 32
"""A document's number is its unit's, then its place in the unit: so numbers rise in the order read."""


class Record(NamedTuple):
    key: str
    """Records with one key reach one reducer together."""
    payload: Any
    """Anything that MessagePack holds."""
    order: str = "-"
    """Sorts the records of one key, as text."""

    def pair(self) -> tuple[bytes, bytes]:
        return self.key.encode(), b"%b\t%b" % (self.order.encode(), b64encode(msgspec.msgpack.encode(self.payload)))

    def line(self) -> bytes:
        return b"%b\t%b\n" % self.pair()


def parse_record(key: bytes, value: bytes) -> Record:
    order, _, payload = value.partition(b"\t")
    return Record(key.decode(), msgspec.msgpack.decode(b64decode(payload)), order.decode())
