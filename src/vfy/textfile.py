"""Reads text as people really save it: any BOM, UTF-16, Windows-1252, any line ending."""

from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path
from threading import Lock

from vfy.errors import InputError

# Left to choose among all code pages, the library takes short Western text for another.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_detecting = Lock()  # Threads that start together would each load the library's 25 MB of tables.


def decode(raw: bytes) -> str:
    """The text in `raw`, with every line ending as a line feed."""
    from chardet import detect

    with _detecting:
        encoding = detect(raw, include_encodings=_ENCODINGS, max_bytes=len(raw) + 1)["encoding"]
    text = raw.decode(encoding or "utf-8", errors="replace")  # A binary file has no encoding.
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def decode_file(path: str, raw: bytes) -> str:
    """Python source is read as Python reads it. What Python would refuse is text like any other."""
    if path.endswith((".py", ".pyi")) and b"\0" not in raw:
        with suppress(SyntaxError, ValueError, LookupError):
            return decode_source(raw)
    return decode(raw)


def read_bytes(path: Path, *, limit: int) -> bytes:
    """The file's bytes, refusing more than `limit` of them."""
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise InputError(str(path), f"cannot be read ({error.strerror})", hint="check the path") from error
    if len(raw) > limit:
        raise InputError(str(path), f"is over the limit of {limit:,} bytes", hint="shorten or split it")
    return raw


def read_text(path: Path, *, limit: int) -> str:
    return decode(read_bytes(path, limit=limit))
