"""The marks that a report puts on disguised text."""

from typing import Literal

from msgspec import Struct

FlagKind = Literal["hidden-characters", "look-alike-letters"]


class Flag(Struct, frozen=True):
    """Marks a range of characters of a kind that is used to hide a copy."""

    kind: FlagKind
    start: int
    end: int
