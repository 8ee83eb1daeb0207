"""The exit statuses of the commands."""

DONE, ABOVE_LIMIT, WRONG_CALL, INCOMPLETE = range(4)
