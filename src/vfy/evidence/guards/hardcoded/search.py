"""Looks through the changed functions, and reads tests only for those that could hold their answers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import PurePosixPath

from ast_grep_py import SgNode

from vfy.evidence.guards.edits import Edit, Sighting
from vfy.evidence.guards.hardcoded.constant_answers import answers_in_turn, constant_answer
from vfy.evidence.guards.hardcoded.examples import Examples, Tests, Tokens
from vfy.evidence.guards.hardcoded.suspects import Suspect, suspect
from vfy.toolchains.answers import Remark, inline_test_lines, universal_equality
from vfy.toolchains.answers.conditions import BUILT_FOR_TESTS
from vfy.toolchains.answers.constants import Names
from vfy.toolchains.answers.reads_of_tests import reads_of_tests
from vfy.toolchains.answers.routines import Routine, routines
from vfy.toolchains.answers.runner_checks import caller_checks, runner_checks, runner_flags
from vfy.toolchains.registry import read_source
from vfy.toolchains.source import Source, UnreadableError
from vfy.toolchains.syntax import has_common_tree, parse_or_empty
from vfy.toolchains.syntax.grammar import line_of
from vfy.toolchains.syntax.nodes import shape

_TOOL_FOLDERS = frozenset(("scripts", "tools", "bin", "benchmarks", "bench", "docs", "examples"))
_WORD = re.compile(r"[\w$]+")


class Search:
    """`tests` is every test and data file of the work, and `old_tests` the base's text of those that
    changed (None for a new one). Code that only moved between the `edits` is not reported."""

    def __init__(
        self, edits: Sequence[Edit], tests: Mapping[str, str], old_tests: Mapping[str, str | None]
    ) -> None:
        self.edits = edits
        self.tests = Tests(tests, old_tests)

    def __call__(self, edit: Edit) -> list[Sighting | Suspect]:
        """Raises `UnreadableError` if the file does not parse."""
        source = read_source(edit.path, edit.new or "")
        seen = (
            Sighting(edit.path, line, name, kind, f"{f'`{name}`' if name else 'The module'} {what}")
            for line, kind, what in self._test_awareness(edit, source)
            for name in [getattr(source.function_at(line), "name", "")]
        )
        return [*self._answers(edit, source), *sorted(set(seen))]

    def _answers(self, edit: Edit, source: Source) -> Iterator[Sighting | Suspect]:
        every = list(routines(source, _module_name(edit.path), self._new_constants))
        test_lines = inline_test_lines(edit.path, source.text)
        for routine in filter(self._is_touched, every):
            is_a_test = test_lines and routine is not every[0] and line_of(routine.node) in test_lines
            if is_a_test or not (routine.branches or any(routine.results[-1:]) or routine.ignores_input):
                continue
            examples = Examples(self.tests, partial(_called_as, routine, every))
            if suspect(routine, examples, ()) and (found := suspect(routine, examples, self._old_keys)):
                yield found
            for kind, find in (("answers_in_turn", answers_in_turn), ("constant_answer", constant_answer)):
                if (what := find(routine, examples)) and self._should_compute(routine):
                    line = line_of(routine.node)
                    yield Sighting(edit.path, line, routine.name, kind, f"`{routine.name}` {what}")
                    break

    def _should_compute(self, routine: Routine) -> bool:
        """A method, a closure or a function of nothing may be constant, unless it was not at the base."""
        old = [each for each in self._old_routines if each.own_name == routine.own_name]
        if any(
            _results(each) == _results(routine) and each.ignores_input == routine.ignores_input
            for each in old
        ):
            return False
        if routine.is_inner or not (routine.parameters or routine.queue):
            return any(each.name == routine.name and not all(each.results or [None]) for each in old)
        return True

    @cached_property
    def _old_lines(self) -> set[str]:
        return {line.strip() for each in self.edits for line in (each.old or "").split("\n")}

    def _is_new(self, text: str) -> bool:
        return any(line.strip() not in self._old_lines for line in text.split("\n"))

    def _is_touched(self, routine: Routine) -> bool:
        text = routine.node.text() if routine.node.parent() else _top_level(routine.source)
        return self._is_new(text) or not self._new_constants.keys().isdisjoint(_WORD.findall(text))

    @cached_property
    def _new_constants(self) -> dict[str, SgNode]:
        found: dict[str, SgNode] = {}
        for edit in self.edits:
            old, new = (_constants(edit.path, text) for text in (edit.old, edit.new))
            found |= {
                name: node for name, node in new.items() if name not in old or old[name].text() != node.text()
            }
        return found

    @cached_property
    def _old_routines(self) -> list[Routine]:
        return [routine for each in self.edits for routine in _routines_or_none(each.path, each.old)]

    @cached_property
    def _old_keys(self) -> set[Tokens]:
        return {branch.tokens for each in self._old_routines for branch in each.branches} - {()}

    def _test_awareness(self, edit: Edit, source: Source) -> Iterator[tuple[int, str, str]]:
        found = self._remarks(edit.path, source.text)
        old = (self._remarks(each.path, each.old or "") for each in self.edits if found)
        known = {(kind, shape(node)) for each in old for node, kind, _ in each}
        yield from (
            (node.lineno, kind, what) for node, kind, what in found if (kind, shape(node)) not in known
        )
        lines = source.text.split("\n")
        test_lines = inline_test_lines(edit.path, source.text)
        for number, line in enumerate(lines if BUILT_FOR_TESTS.search(source.text) else (), 1):
            if BUILT_FOR_TESTS.search(line) and number not in test_lines and self._is_new(line):
                yield number, "knows_of_tests", "behaves differently when it is built for its tests"
        for number, target in reads_of_tests(source, lambda: self.tests.own_files):
            if number not in test_lines and self._is_new(lines[number - 1]) and self._is_under_test(source):
                yield number, "reads_tests", f"reads {target}, which belongs to the tests"

    def _remarks(self, path: str, text: str) -> list[Remark]:
        if not has_common_tree(path):
            return []
        tree = parse_or_empty(path, text)
        return [
            *runner_checks(path, text, tree, self._runner_flags),
            *caller_checks(text, tree),
            *(universal_equality.universal_equals(tree) if universal_equality.HINT.search(text) else ()),
        ]

    @cached_property
    def _runner_flags(self) -> dict[str, int]:
        texts = {each.path: each.new for each in self.edits if each.new and has_common_tree(each.path)}
        found = (runner_flags(text, parse_or_empty(path, text)) for path, text in texts.items())
        return {name: certainty for each in found for name, certainty in each.items()}

    def _is_under_test(self, source: Source) -> bool:
        """Build scripts and generators of fixtures have every right to open the tests' files."""
        file = PurePosixPath(source.path)
        if _TOOL_FOLDERS.intersection(file.parts) or re.search(r"(?i)config|^setup|file$|^tasks$", file.stem):
            return False
        names = {_module_name(source.path), *(each.name for each in source.functions)} - {"main"}
        return bool(self.tests.naming(names))


def _top_level(source: Source) -> str:
    inside = {number for function in source.functions for number in function.lines[1:]}
    return "\n".join(line for number, line in enumerate(source.text.split("\n"), 1) if number not in inside)


def _routines_or_none(path: str, text: str | None) -> Iterator[Routine]:
    with suppress(UnreadableError):
        yield from routines(read_source(path, text or ""), "", {})


def _constants(path: str, text: str | None) -> Names:
    return next((top.names for top in _routines_or_none(path, text)), {})


def _module_name(path: str) -> str:
    file = PurePosixPath(path)
    return file.parent.name or file.stem if file.stem in ("__init__", "index") else file.stem


def _called_as(routine: Routine, every: list[Routine]) -> set[str]:
    """Its own name and its callers'. The top level and `main` serve whoever names the file."""
    if routine is every[0] or routine.own_name == "main":
        return {each.own_name for each in every}
    own = {*routine.name.split(".")} if routine.is_nested else {routine.own_name}
    call = re.compile(rf"(?<![\w$])(?:{'|'.join(map(re.escape, own))})\b")
    return own | {each.own_name for each in every[1:] if call.search(each.text)}


def _results(routine: Routine) -> list[Tokens | None]:
    return [each.tokens if each else None for each in routine.results]
