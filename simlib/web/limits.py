"""Limits on a request. Each is well above what an editor or a script really sends."""

MAX_JSON_BYTES = 64 << 20  # of a body without files, which is held in memory
MAX_SIGN_IN_BYTES = 16 << 10  # of a body from someone who is not signed in
MAX_FILES = 1000
MAX_FIELDS = 1000
MAX_NAME_LENGTH = 1000  # characters, of a file or a collection
MAX_PAGE_SIZE = 200  # items
PAGE_SIZE = 50
BURST_SECONDS = 5
WRONG_TOKENS_PER_MINUTE = 10  # from one address
MIN_TOKEN_LENGTH = 16
