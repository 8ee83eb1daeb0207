"""Records which browsers are signed in. Each session is an empty file, so it outlasts the server's process."""

import hmac
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from simlib import private
from simlib.timestamps import DAY_S

SESSION_SECONDS = 14 * DAY_S


@dataclass(frozen=True)
class Sessions:
    folder: Path
    token: str = field(repr=False)

    def start(self) -> str:
        """Return the id of a new session, and delete the files of expired ones."""
        private.make_file(self._session_path(session := secrets.token_urlsafe()))
        for path in self.folder.iterdir():
            if not _is_fresh(path):
                path.unlink(missing_ok=True)
        return session

    def is_open(self, session: str) -> bool:
        return _is_fresh(self._session_path(session))

    def end(self, session: str) -> None:
        self._session_path(session).unlink(missing_ok=True)

    def _session_path(self, session: str) -> Path:
        """Return a session's file. Its name is keyed by the token, so it hides the cookie and a new token ends it."""
        return self.folder / hmac.new(self.token.encode(), session.encode(errors="replace"), "sha256").hexdigest()


def _is_fresh(path: Path) -> bool:
    with suppress(OSError):
        return time.time() - path.stat().st_mtime < SESSION_SECONDS
    return False
