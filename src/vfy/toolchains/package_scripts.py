"""Spells out a package.json script as one command, so that the work cannot redefine it."""

import json
import re
import shlex
from contextlib import suppress
from typing import Any

from vfy.workspace.trees import Tree

_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_QUIET = ("-s", "--silent", "--")
_HARMLESS_OPTIONS = ("-s", "-p", "-l", "--serial", "--sequential", "--parallel", "--print-label", "--silent")
_STYLE_CHECK = re.compile(
    r"(?:npx )?(?:eslint|prettier|xo|publint|attw|knip|eclint|standard|tslint|biome|oxlint|jshint)\b[^;|]*"
    r"|(?:npm|pnpm|yarn|bun)(?: run)?(?: -s| --silent)? (?:test[:-])?"
    r"(?:lint|format|prettier|eslint|fmt)[^;|]*"
)
_INSTALLED_TOOLS = ("vitest", "jest", "mocha", "ava", "tap", "uvu", "tsc", "c8", "nyc")
_MAX_DEPTH = 5


def read_package(tree: Tree, folder: str) -> dict[str, Any]:
    try:
        package = json.loads(tree.text(f"{folder}package.json") or "{}")
    except (ValueError, RecursionError):
        return {}
    return package if isinstance(package, dict) else {}


def scripts_of(package: dict[str, Any]) -> dict[str, str]:
    scripts = package.get("scripts")
    return {k: v for k, v in scripts.items() if isinstance(v, str)} if isinstance(scripts, dict) else {}


def dependencies_of(package: dict[str, Any]) -> set[str]:
    kinds = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
    return {name for kind in kinds if isinstance(package.get(kind), dict) for name in package[kind]}


def script_called(words: tuple[str, ...]) -> tuple[str, tuple[str, ...]] | None:
    """The name of the script that a package manager is told to run, and the arguments for it."""
    if words[:2] == ("node", "--run"):
        words = ("npm", "run", *words[2:])
    if not words or words[0] not in _MANAGERS:
        return None
    rest = [word for word in words[1:] if word not in _QUIET]
    if rest[:1] in (["run"], ["run-script"]):
        rest = rest[1:]
    elif words[0] == "npm":
        rest = ["test", *rest[1:]] if rest[:1] in (["test"], ["t"]) else []
    elif words[0] == "bun" and rest[:1] in (["test"], ["build"]):  # Bun's own commands.
        return None
    elsewhere = any(re.match(r"--(workspace|prefix|filter|recursive|cwd)|-(ws?|r)$", word) for word in rest)
    return (rest[0], tuple(rest[1:])) if rest and not elsewhere else None


def spell_out(
    scripts: dict[str, str],
    name: str,
    *,
    without_style_checks: bool = False,
    arguments: tuple[str, ...] = (),
    callers: tuple[str, ...] = (),
) -> str:
    """Between its `pre` and `post` scripts, with the scripts that it calls written in place."""
    if name not in scripts:
        return ""
    own = f"{scripts[name]} {shlex.join(arguments)}".strip()
    whole = " && ".join(filter(None, (scripts.get(f"pre{name}"), own, scripts.get(f"post{name}"))))
    if "npm_" in whole:  # It needs the variables that only the package manager sets.
        return shlex.join(("npm", "run", name, *(("--", *arguments) if arguments else ())))
    steps, moved = [], False
    for step in (part for each in steps_of(whole) for part in _one_by_one(each, scripts)):
        if without_style_checks and _STYLE_CHECK.fullmatch(step):
            continue
        moved = moved or bool(
            re.match(r"(?:cd|pushd) ", step)
        )  # From there on, scripts are another package's.
        call = None if moved else script_called(_plain_words(step))
        if call and call[0] in scripts and call[0] not in (name, *callers) and len(callers) < _MAX_DEPTH:
            inner = spell_out(
                scripts,
                call[0],
                without_style_checks=without_style_checks,
                arguments=call[1],
                callers=(*callers, name),
            )
            step = f"({inner})" if re.search(r"[;|]|\b(cd|export|exit) ", inner) else inner
        elif call and call[0] in _INSTALLED_TOOLS and call[0] not in scripts:
            step = re.sub(r"^(?:pnpm|yarn)(?: run)? (?=\w)", "", step)  # A script has it on its path already.
        steps += [step] if step else []
    return " && ".join(steps)


def steps_of(script: str) -> list[str]:
    """Split at each `&&` that is outside quotes and brackets."""
    steps, start, depth = [], 0, 0
    for match in re.finditer(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|&&|[()]""", script):
        depth += {"(": 1, ")": -1}.get(match[0], 0)
        if match[0] == "&&" and not depth:
            steps.append(script[start : match.start()].strip())
            start = match.end()
    return [*steps, script[start:].strip()]


def _one_by_one(step: str, scripts: dict[str, str]) -> list[str]:
    """A step that runs several scripts, such as `run-s lint test:*`, as a call for each."""
    with suppress(ValueError, re.error):
        patterns = _patterns(shlex.split(step))
        found = [[name for name in scripts if re.search(pattern, name)] for pattern in patterns]
        if found and all(found):
            return [f"npm run {shlex.quote(name)}" for names in found for name in names]
    return [step]


def _patterns(words: list[str]) -> list[str]:
    """Any other option, such as one that ends a server after the tests, matches no script."""
    match [word for word in words if word not in _HARMLESS_OPTIONS]:
        case ["pnpm", "run", regex] | ["pnpm", regex] if re.fullmatch("/.+/", regex):
            return [regex[1:-1]]
        case ["concurrently", *named] if all(name.partition(":")[0] in _MANAGERS for name in named):
            return [_whole(name.partition(":")[2], ".*") for name in named]
        case ["run-s" | "run-p" | "npm-run-all" | "npm-run-all2", *named]:
            return [_whole(name, "[^:]*") for name in named]
    return []


def _whole(glob: str, star: str) -> str:
    return "^" + re.escape(glob).replace(r"\*\*", ".*").replace(r"\*", star) + "$"


def _plain_words(step: str) -> tuple[str, ...]:
    """Empty where the shell would do more than split it."""
    try:
        return () if re.search(r"[;|&<>$`*(]", step) else tuple(shlex.split(step))
    except ValueError:
        return ()
