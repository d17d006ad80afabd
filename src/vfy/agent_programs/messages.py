"""What an agent said, out of the JSON that the presets print."""

import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec

_MESSAGE = re.compile(r'"(?:result|response|text|message)": ?("(?:[^"\\]|\\.)*")')
_JSON_LINE = re.compile(r'\s*(?:[{}\[\]]+,?\s*$|\{?"[^"]+": ?)')
_MOST_READ = 100_000


def last_message(output: str) -> str:
    """All of the output where it holds no message."""
    return [output, *_messages(output[-_MOST_READ:])][-1]


def readable(line: str) -> list[str]:
    """The lines to show a person for one line of output: none for JSON that only keeps accounts."""
    if not _JSON_LINE.match(line):
        return [line]
    return [part for message in _messages(line[:_MOST_READ]) for part in message.splitlines()]


def _messages(output: str) -> Iterator[str]:
    for quoted in _MESSAGE.findall(output):
        with suppress(msgspec.DecodeError):
            yield msgspec.json.decode(quoted.encode(errors="replace"), type=str)
