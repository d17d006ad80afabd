"""Wording and order that the formats for people share."""

import re
from collections.abc import Iterable, Iterator, Sequence

from vfy.basis import Basis
from vfy.report import ConstraintResult, Finding, Report

MARKS = {"failed": "✗", "unknown": "?", "blocked": "…", "satisfied": "✓", "not_applicable": "-"}
_PARAMETRISED = re.compile(r"(.*?::\w+)\[.*\]", re.DOTALL)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_AUTHORS = {
    "base": "already at the base",
    "work": "written by the work",
    "examiner": "written by the examiner",
    "person": "given by a person",
}
_TASK_SHOWN = 200  # Characters.
_NAMES_SHOWN = 3


def headline(report: Report) -> str:
    return f"{report.decision} (inconclusive)" if report.inconclusive else report.decision


def scope(report: Report) -> str:
    parts = [f"{report.progress.satisfied} of {report.progress.total} required constraints satisfied"]
    if report.base:
        files = counted(report.changed_files or 0, "file")
        parts.append(f"{files} changed since {report.base.commit[:8]} ({report.base.description})")
    else:
        parts.append("no base")
    if report.checkpoint:
        parts.append(f"checkpoint {report.checkpoint}")
    if report.sandbox:
        parts.append("in a sandbox")
    if report.attempt_count:
        parts.append(f"attempt {report.attempt_count}")
    return "; ".join(parts)


def rests_on(report: Report) -> list[tuple[str, str]]:
    """The lines that follow the verdict in every format, each as a label and plain text."""
    basis = report.basis
    if basis is None:
        return []
    lines = []
    if basis.task:
        text = " ".join(basis.task[: 10 * _TASK_SHOWN].split())
        label = "Task" if basis.kind in ("change", None) else f"Task ({basis.kind})"
        lines.append((label, text if len(text) <= _TASK_SHOWN else f"{text[: _TASK_SHOWN - 1]}…"))
    lines.append(
        ("Shown by", _evidence(basis)) if basis.shown else ("Rests on", _without_evidence(report, basis))
    )
    if examined := basis.examined:
        by = "by" if examined.examinations else "not yet by"
        lines.append(("Examined", f"{by} {examined.examiner}. {examined.summary}"))
    elif basis.task:
        lines.append(("Examined", "no; `--examiner` has a second agent look for a test that fails"))
    if basis.functions_not_run:
        lines.append(
            ("Warning", f"no test ran these changed functions: {first_few(basis.functions_not_run, 5)}")
        )
    return [(label, printable(text)) for label, text in lines]


def basis_lines(report: Report) -> list[str]:
    return [f"{label}: {text}" for label, text in rests_on(report)]


def changed_expectations(report: Report) -> list[Finding]:
    """Those that pass only because a person will read them, so no format may fold them away."""
    return [
        finding for result in report.constraints for finding in result.findings if is_for_reading(finding)
    ]


def is_for_reading(finding: Finding) -> bool:
    return finding.cause == "changed_expectation" and finding.severity == "warning"


def old_and_new(finding: Finding) -> list[str]:
    """As the lines of a diff."""
    sides = (("-", finding.old), ("+", finding.new))
    return [f"{sign} {line}" for sign, text in sides for line in (text or "").splitlines()]


def first_few(names: Sequence[str], most: int = _NAMES_SHOWN) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(" ".join(name[:200].split()) for name in names[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def by_urgency(report: Report) -> Iterator[tuple[ConstraintResult, int]]:
    """Failures first, each group followed by its members, with how deep each is nested."""
    members: dict[str | None, list[ConstraintResult]] = {}
    for result in sorted(report.constraints, key=_urgency):
        members.setdefault(result.parent, []).append(result)

    def walk(parent: str | None, depth: int) -> Iterator[tuple[ConstraintResult, int]]:
        for result in members.get(parent, ()):
            yield result, depth
            yield from walk(result.id, depth + 1)

    return walk(None, 0)


def needs_attention(result: ConstraintResult) -> bool:
    return result.status not in ("satisfied", "not_applicable")


def without_echoes(names: Iterable[str]) -> list[str]:
    """Each name once. `requirement_tested("A")` says nothing more beside `requirement A`."""
    unique = dict.fromkeys(names)
    labels = (name.removeprefix("requirement ") for name in unique if name.startswith("requirement "))
    echoes = {f'requirement_tested("{label}")' for label in labels}
    return [name for name in unique if name not in echoes]


def functions(tests: Iterable[str]) -> list[str]:
    """A parametrised test once, with the number of its cases."""
    cases: dict[str, list[str]] = {}
    for test in tests:
        parametrised = _PARAMETRISED.fullmatch(test)
        cases.setdefault(parametrised[1] if parametrised else test, []).append(test)
    return [f"{name} ({len(each)} cases)" if len(each) > 1 else each[0] for name, each in cases.items()]


def printable(text: str) -> str:
    """Text from the repository must not move the cursor or reorder what is shown."""
    return _CONTROL.sub("\ufffd", text)


def _evidence(basis: Basis) -> str:
    if basis.kind == "refactor":
        return "the tests that were already at the base, which run the changed functions"
    if basis.kind == "docs":
        return "changed documentation and unchanged behaviour; what it says was not checked"
    by_author = {author: [each.id for each in basis.evidence if each.author == author] for author in _AUTHORS}
    return "; ".join(
        f"{first_few(functions(ids))} ({_AUTHORS[who]})" for who, ids in by_author.items() if ids
    )


def _without_evidence(report: Report, basis: Basis) -> str:
    holds = report.decision == "SATISFIED"
    if basis.kind == "any":
        return (
            "only that nothing broke, which is all that the task asks"
            if holds
            else "checks that nothing broke"
        )
    if basis.task and basis.kind is None:
        return "the contract as an earlier release froze it, which asks for no evidence of the task"
    if basis.task:
        wanting = [each for each in report.constraints if each.required and needs_attention(each)]
        owed = any(each.required and each.status != "satisfied" for each in report.requirements)
        is_intact = (
            report.progress.satisfied and not owed and all(e.predicate == "task_shown" for e in wanting)
        )
        return (
            "only that nothing broke; the task is not shown"
            if is_intact
            else "the checks below; the task is not shown"
        )
    if report.requirements or any(each.required and not each.guard for each in report.constraints):
        return "the contract; no task was given"
    return (
        "only that nothing broke; no task was given"
        if holds
        else "checks that nothing broke; no task was given"
    )


def _urgency(result: ConstraintResult) -> tuple[bool, bool, int, int]:
    return not needs_attention(result), not result.required, list(MARKS).index(result.status), result.priority
