"""Words a coded message in the reader's language."""

from simlib.errors import REASONS, Message
from simlib.report.translation import format_count, gettext


def reason(message: Message | str) -> str:
    """Return the translation for the message's code. A rare fault, or a sentence kept with no code, stays English."""
    if isinstance(message, Message) and message.code in REASONS:
        return gettext(REASONS[message.code], **format_fields(message))
    return str(message)


def format_fields(message: Message) -> dict[str, str]:
    """Return a message's fields as a sentence shows them."""
    return {
        name: format_count(each) if isinstance(each, int) else reason(each) for name, each in message.fields.items()
    }
