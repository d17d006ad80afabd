"""What a selector is given, and what it answers."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from posixpath import basename, splitext
from typing import Protocol, cast

from vfy.toolchains.reuse.uses import OUTSIDE, Uses
from vfy.toolchains.runners.cases import Case
from vfy.toolchains.runners.programs import Program
from vfy.toolchains.runners.reach import Reach, Span
from vfy.toolchains.runners.registry import runner_of
from vfy.workspace.trees import Tree

_SELECTORS = {"pytest": "python", "unittest": "python", "jest": "node", "vitest": "node", "node:test": "node"}
_BY_PACKAGE = {"go test": "go"}
_PROSE_SUFFIXES = (".md", ".markdown", ".rst", ".adoc")
_PROSE_NAMES = ("README", "CHANGELOG", "CHANGES", "HISTORY", "LICENSE", "AUTHORS", "CONTRIBUTING", "NOTICE")


class Doubt(Exception):
    """Any test could be affected. Its text says why."""


@dataclass(frozen=True)
class Edit:
    """A file that differs from the one which the earlier results came from."""

    path: str
    new: bytes
    is_added: bool
    old: Callable[[], bytes]  # Raises Doubt where the text was not kept.


@dataclass(frozen=True)
class Observed:
    cases: Sequence[Case]
    reach: Reach
    uses: Uses


@dataclass
class Plan:
    """Tests are given by id, or by the path of their file."""

    affected: set[str] = field(default_factory=set)
    setting: set[str] = field(default_factory=set)  # Run too, for what they leave to the affected ones.
    loaded: set[str] = field(default_factory=set)  # Files of tests to load, though none of them need run.
    moved: dict[str, Callable[[Span], Span | None]] = field(default_factory=dict)  # To a file's new lines.
    # Each is shown the selective run, and raises Doubt if that is not what the plan counted on.
    checks: list[Callable[[Observed], None]] = field(default_factory=list)


class Selector(Protocol):
    SUFFIXES: tuple[str, ...]  # Of the code whose effects it can follow.
    COMPARES_TEXT: bool  # Whether it asks for an edit's old text.

    def select(self, edits: Sequence[Edit], before: Observed, tree: Tree) -> Plan: ...

    def finds_new_files(self, before: Observed, tree: Tree) -> bool:
        """Whether the runner itself, whose look at a folder is not recorded, may load a new file of prose."""


class ByPackage(Protocol):
    def digests_of_packages(
        self,
        programs: Sequence[Program],
        root: Path,
        folder: str,
        tree: Tree,
        ask: Callable[[tuple[str, ...]], str],
    ) -> dict[str, str | None]: ...


def selector_for(programs: Sequence[Program]) -> Selector | None:
    # A type check writes nothing, and runs again whole beside any test that an edit of code selects.
    others = [each for each in programs if each.argv[:1] != ("tsc",) or "--noEmit" not in each.argv]
    return cast(Selector | None, _module_for(others, _SELECTORS))


def by_package(programs: Sequence[Program]) -> ByPackage | None:
    return cast(ByPackage | None, _module_for(programs, _BY_PACKAGE))


def _module_for(programs: Sequence[Program], modules: dict[str, str]) -> object:
    """Only where the command is one runner and nothing else."""
    runner = runner_of(programs[0].argv) if len(programs) == 1 else None
    name = modules.get(runner.name) if runner else None
    return importlib.import_module(f"{__package__}.{name}") if name else None


def plan_for(selector: Selector, edits: Sequence[Edit], before: Observed, tree: Tree) -> Plan:
    uses, readers = before.uses, set()
    if OUTSIDE in uses.opaque:
        raise Doubt("the suite runs code that vfy cannot follow")
    code = [edit for edit in edits if edit.path.endswith(selector.SUFFIXES)]
    for edit in edits:
        readers |= uses.readers(edit.path, is_added=edit.is_added)
        # Native code reads files unseen, so only prose is taken to be unread for want of a record.
        if edit not in code and (not _is_prose(edit.path) or edit.path in uses.compiled):
            raise Doubt(f"{edit.path} is neither code that vfy can follow nor prose")
        if edit not in code and edit.is_added and selector.finds_new_files(before, tree):
            raise Doubt(f"the runner may pick up {edit.path}")
        if OUTSIDE in readers:
            raise Doubt(f"the suite reads {edit.path}")
    plan = selector.select(code, before, tree) if code else Plan()
    unwatched = {
        case.id
        for case in before.cases
        if case.status != "skipped" and case.id not in uses.watched and case.path not in uses.watched
    }
    plan.affected |= readers | unwatched | uses.opaque
    read = [e.path for e in edits if not e.is_added and uses.readers(e.path, is_added=False)]
    plan.checks.append(partial(_are_read, read))
    _allow_for_state(plan, before)
    return plan


def _are_read(paths: list[str], after: Observed) -> None:
    """A shared fixture is torn down during whichever test comes last, which may not use it."""
    for path in paths:
        if not after.uses.readers(path, is_added=False):
            raise Doubt(f"the tests that read {path} do not when run by themselves")


def _allow_for_state(plan: Plan, before: Observed) -> None:
    """What a test leaves behind carries an edit's effect to tests that never ran the edited code."""

    def leaves_nothing(observed: Observed) -> None:
        if OUTSIDE in observed.uses.opaque:
            raise Doubt("the suite runs code that vfy cannot follow")
        for test in sorted(observed.uses.stateful):
            if test in plan.affected or test.partition("::")[0] in plan.affected:
                raise Doubt(f"{test} leaves something behind that other tests could find")

    leaves_nothing(before)
    plan.checks.append(leaves_nothing)
    if plan.affected:
        chosen = [n for n, case in enumerate(before.cases) if {case.id, case.path} & plan.affected]
        is_all_known = plan.affected <= {key for case in before.cases for key in (case.id, case.path)}
        earlier = before.cases[: chosen[-1]] if is_all_known else before.cases
        plan.setting = {case.id for case in earlier} & before.uses.stateful


def _is_prose(path: str) -> bool:
    stem, suffix = splitext(basename(path))
    return suffix in _PROSE_SUFFIXES or (suffix in ("", ".txt") and stem.upper() in _PROSE_NAMES)
