"""How much the reader accepts, and how it refuses."""

# About twenty times the longest novels; matching a text takes many times its size in memory.
MAX_MEGABYTES = 64
MAX_BYTES = MAX_MEGABYTES << 20


class UnreadableError(Exception):
    """A file, or the rest of it, can't be read. The message is the cause, written for the user."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def too_large(what: str) -> str:
    return f"{what} is larger than the limit of {MAX_MEGABYTES} MB; split it"


def exceeds_limit(text: str) -> bool:
    # A character takes at most four bytes, so most texts need not be encoded to tell.
    return len(text) * 4 > MAX_BYTES and len(text.encode()) > MAX_BYTES
