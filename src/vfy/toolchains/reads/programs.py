"""Works out which programs a command starts, to tell whether each of them logged its reads."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence

_SHELLS = ("sh", "bash", "dash")
# These read nothing that a result could depend on, or only the files that a logged process hands them.
_HARMLESS = ("cd", "export", "set", "true", ":", "echo", "exit", "uname", "ldconfig", "esbuild")
# How the worker pool of Vitest 1 to 3 sizes itself.
_COUNTS_CORES = re.compile(
    r'cat /proc/cpuinfo \| grep "\w+ id" \| sort \| ?uniq \| wc -l|sysctl -n hw\.physicalcpu_max'
)
_LAUNCHERS = (("uv", "run"), ("env",), ("exec",))
_BEYOND_PARSING = re.compile(r"\$\(|`|<|\n")
_ASSIGNMENT = re.compile(r"\w+=")
_INTERPRETER = re.compile(r"python[\d.]*w?|pypy[\d.]*|node(js)?")
_SCRIPT_SUFFIX = re.compile(r"\.([cm]?js|exe|cmd)$", re.IGNORECASE)
UNKNOWN = ""


def programs_in(command: str | Sequence[str]) -> Iterator[str]:
    """As the command spells them. `UNKNOWN` stands for whatever a shell might do besides."""
    if isinstance(command, str):
        for words in () if _COUNTS_CORES.fullmatch(command) else _simple_commands(command):
            yield from programs_in(words)
        return
    words = list(command)
    while words and (_ASSIGNMENT.match(words[0]) or words[0].startswith("--")):
        del words[0]
    name = name_of(words[0]) if words else ":"
    launcher = next((each for each in _LAUNCHERS if (name, *words[1:])[: len(each)] == each), None)
    if launcher:
        yield from programs_in(words[len(launcher) :])
    elif name in _SHELLS and words[1:2] == ["-c"] and words[2:]:
        yield from programs_in(words[2])
    elif name not in _HARMLESS:
        yield words[0]


def name_of(program: str) -> str:
    return _SCRIPT_SUFFIX.sub("", os.path.basename(program))


def may_log_its_reads(program: str, path: str) -> bool:
    """False where it is plain beforehand that it will not, such as for a compiled program."""
    found = shutil.which(program, path=path) if program and os.path.basename(program) == program else None
    if found is None or _INTERPRETER.fullmatch(name_of(program)) or os.name == "nt":
        return program != UNKNOWN
    try:
        with open(found, "rb") as file:
            return file.read(2) == b"#!"
    except OSError:
        return False


def _simple_commands(text: str) -> Iterator[list[str]]:
    reader = shlex.shlex(text, posix=True, punctuation_chars=True)
    reader.whitespace_split, reader.commenters = True, ""
    unquoted = re.sub(r"'[^']*'", "", text) if '"' not in text or "'" not in text else text
    try:
        tokens = iter(["("] if _BEYOND_PARSING.search(unquoted.strip()) else list(reader))
    except ValueError:
        tokens = iter(["("])
    words: list[str] = []
    for token in tokens:
        if token in ("&&", "||", ";", "|"):
            yield words
            words = []
        elif token in (">", ">>", ">&"):
            next(tokens, None)
        elif token and not token.strip("();<>|&"):
            yield [UNKNOWN]
        else:
            words.append(token)
    yield words
