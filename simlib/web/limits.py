"""How much a request may bring. Each is well above what an editor or a script really sends."""

MOST_JSON_BYTES = 64 << 20  # of a body without files, which is held in memory
MOST_SIGN_IN_BYTES = 16 << 10  # of a body from someone who is not signed in
MOST_FILES = 1000
MOST_FIELDS = 1000
LONGEST_NAME = 1000  # characters, of a file or a collection
LONGEST_PAGE = 200  # items
PAGE = 50
BURST_SECONDS = 5
WRONG_TOKENS_PER_MINUTE = 10  # from one address
SHORTEST_TOKEN = 16
