"""Finds the server's token: the one in SIMLIB_TOKEN, or else one that it makes and keeps in SIMLIB_HOME."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from simlib import private, settings
from simlib.errors import SimlibError
from simlib.web.limits import MIN_TOKEN_LENGTH

TOKEN_BYTES = 24


def configured_token() -> str | None:
    return settings.Settings.read(["token"]).token


def load_or_create_token() -> str:
    if token := configured_token():
        return _validate_token(token, "SIMLIB_TOKEN")
    path = settings.home() / "token"
    try:
        if not path.exists():
            _create(path)
        return _validate_token(path.read_text("utf-8", "replace").strip(), f"the token in {path}")
    except OSError as error:
        raise SimlibError(f"can't keep a token in {path}: {error.strerror}; set SIMLIB_TOKEN to a secret") from None


def _create(path: Path) -> None:
    """Write a new token. A link appears whole and replaces nothing, so servers that start together agree on one."""
    private.make_folder(path.parent)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=path.name) as file, suppress(FileExistsError):
        print(secrets.token_hex(TOKEN_BYTES), file=file, flush=True)
        os.fsync(file.fileno())
        os.link(file.name, path)


def _validate_token(token: str, origin: str) -> str:
    if len(token) < MIN_TOKEN_LENGTH or not token.isascii():
        making = f"such as the output of `openssl rand -hex {TOKEN_BYTES}`"
        raise SimlibError(f"{origin} needs {MIN_TOKEN_LENGTH} ASCII characters or more, {making}")
    return token
