"""Names the kinds of passage, in a module that loads no compiled code."""

from typing import Literal, get_args

PassageKind = Literal["verbatim", "edited", "paraphrased", "translated"]
PASSAGE_KINDS: tuple[PassageKind, ...] = get_args(PassageKind)
"""The closest copy first."""
COMMON_HOLDERS = 8
"""How many different texts, not copies of one, make a passage common wording."""
