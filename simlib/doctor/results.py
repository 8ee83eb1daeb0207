"""What `doctor` finds."""

import msgspec

SAMPLE_SIZE = 1000  # documents whose keys are made again: damage to one in 200 is missed less than once in 100 times


class Finding(msgspec.Struct, frozen=True):
    check: str
    is_fault: bool
    """Otherwise it is a note: something that waits, or costs time, but gives no wrong answer."""
    problem: str
    remedy: str
    examples: list[str] = []


class Diagnosis(msgspec.Struct, frozen=True):
    database: str
    sound: bool
    """Whether none of the `findings` is a fault."""
    checked: dict[str, str]
    """What each check looked at."""
    findings: list[Finding]
    """In the order in which to repair them."""
    repaired: list[Finding]
