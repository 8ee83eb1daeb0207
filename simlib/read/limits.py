"""How much the reader accepts, and how it refuses."""

MAX_BYTES = 64 << 20  # of a row or a page as saved, with its escapes and markup
MAX_TEXT_BYTES = 16 << 20  # five times the longest novels; fingerprinting takes up to 40 times as much memory


class UnreadableError(Exception):
    """A file, or the rest of it, can't be read. The message is the cause, written for the user."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def too_large(what: str, limit: int = MAX_BYTES) -> str:
    return f"{what} is larger than the limit of {limit >> 20} MB; split it"


TEXT_TOO_LARGE = too_large("the text", MAX_TEXT_BYTES)


def exceeds_limit(text: str) -> bool:
    # A character takes at most four bytes, so most texts need not be encoded to tell.
    return len(text) * 4 > MAX_TEXT_BYTES and len(text.encode()) > MAX_TEXT_BYTES
