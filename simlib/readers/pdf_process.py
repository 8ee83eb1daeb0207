"""PDFs are read in a process of their own, which is stopped if one takes too much memory or time.

A stream of a few kilobytes can unpack to gigabytes, or draw itself for ever, and PDFium aborts when memory runs out.
"""

import atexit
import io
import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from typing import IO, cast

import msgspec

from simlib.document import Document, partly_read
from simlib.errors import Message
from simlib.readers.content import OpenFile
from simlib.readers.limits import UnreadableError
from simlib.readers.options import ReadOptions
from simlib.readers.streams import BLOCK_BYTES

MAX_MEMORY_BYTES = 768 << 20  # A page of text takes a few megabytes, and pictures are never unpacked.
SECONDS, SECONDS_PER_MB = 5, 20  # of CPU. A megabyte of dense text or drawings takes about three.

_Answer = tuple[str, str | None, Message | None] | Message
_ONE_AT_A_TIME = threading.Lock()
_readers: dict[int, subprocess.Popen[bytes]] = {}  # by the process that started it, so that a fork starts its own


def read_pdf(file: OpenFile, options: ReadOptions) -> Document:
    """Read a PDF in the child process, which is started if it is not running."""
    with file.seekable() as stream, _ONE_AT_A_TIME:
        reader = _readers.get(os.getpid())
        if reader is None or reader.poll() is not None:
            _stop()
            reader = _readers[os.getpid()] = _start()
        try:
            answer = _ask(reader, stream)
        except (EOFError, BrokenPipeError):
            status = reader.wait()
            _stop()
            raise UnreadableError(_why_it_ended(status, stream.seek(0, io.SEEK_END))) from None
        except BaseException:
            _stop()  # Its answer would be taken for the next file's.
            raise
    if isinstance(answer, Message):
        raise UnreadableError(answer)
    return answer


def _start() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", __name__]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=env)


def _ask(reader: subprocess.Popen[bytes], stream: IO[bytes]) -> Document | Message:
    while _send(cast(IO[bytes], reader.stdin), stream.read(BLOCK_BYTES)):
        pass
    answer: _Answer = msgspec.msgpack.decode(_receive(cast(IO[bytes], reader.stdout)), type=_Answer)
    return answer if isinstance(answer, Message) else partly_read(*answer)


@atexit.register
def _stop() -> None:
    if reader := _readers.pop(os.getpid(), None):
        with suppress(BrokenPipeError), reader:
            reader.kill()


def _time_limit(size: int) -> int:
    return SECONDS + SECONDS_PER_MB * size // 2**20


def _why_it_ended(status: int, size: int) -> str:
    if sys.platform == "linux" and status == -signal.SIGPROF:
        return f"takes longer to read than the limit of {_time_limit(size)} seconds for its size; save its text as .txt"
    return f"is damaged, or takes more than the limit of {MAX_MEMORY_BYTES >> 20} MB to read; save its text as .txt"


def _send(pipe: IO[bytes], message: bytes) -> bytes:
    pipe.writelines([len(message).to_bytes(4), message])
    pipe.flush()
    return message


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(head := pipe.read(4))
    if len(head) < 4 or len(message := pipe.read(size)) < size:
        raise EOFError
    return message


def _serve() -> None:
    """Answer each file with its text, title and what is missing, or with the cause. End when the asker does."""
    from simlib.readers.pdf import parse_pdf

    while True:
        with tempfile.TemporaryFile() as copy:
            copy.writelines(iter(lambda: _receive(sys.stdin.buffer), b""))
            _set_limits(_time_limit(copy.tell()))
            copy.seek(0)
            try:
                document = parse_pdf(copy)
                answer: _Answer = document.text, document.title, document.gap
            except UnreadableError as error:
                answer = error.message
        _set_limits(0)
        _send(sys.stdout.buffer, msgspec.msgpack.encode(answer))


def _set_limits(seconds: int) -> None:
    if sys.platform == "linux":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_AS)
        if not 0 <= allowed <= MAX_MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.setitimer(signal.ITIMER_PROF, seconds)


if __name__ == "__main__":
    _serve()
