"""How much a request may bring. Each is well above what an editor or a script really sends."""

MOST_BODY_BYTES = 256 << 20  # of a form with files, which waits on disk
MOST_JSON_BYTES = 64 << 20  # of any other body, which is held in memory
MOST_SIGN_IN_BYTES = 16 << 10  # of a body from someone who is not signed in
MOST_FILES = 1000
MOST_FIELDS = 1000
LONGEST_NAME = 1000  # characters, of a file or a collection
LONGEST_PAGE = 200  # items
PAGE = 50
REQUESTS_PER_SECOND = 2000  # from one address; more than the server can check
BURST_SECONDS = 5
WRONG_TOKENS_PER_MINUTE = 10  # from one address
SHORTEST_TOKEN = 16
