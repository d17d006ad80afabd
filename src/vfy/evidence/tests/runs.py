"""The runs that probes share: each suite on the work, what follows a failure, and the base."""

from collections.abc import Collection, Iterator
from functools import lru_cache, partial
from posixpath import normpath

from msgspec import Struct, structs

from vfy.evidence.caching import Inputs, cached
from vfy.evidence.offered import wants_coverage
from vfy.evidence.outcomes import selection_of
from vfy.evidence.probe import Context, Unavailable
from vfy.evidence.tests.blame import broken_by_measuring
from vfy.evidence.tests.cases import Case, CaseStatus, Run
from vfy.evidence.tests.launch import CoverageMode, run_once
from vfy.evidence.tests.patterns import Patterns
from vfy.evidence.tests.suites import Suite, all_suites
from vfy.store.cache import NoCache
from vfy.toolchains.roles import is_source
from vfy.toolchains.runners.running import covers_while_tracing
from vfy.workspace.workspace import Workspace


class Runs(Struct, frozen=True):
    """A run, and the one rerun of the same command if a failure in it could be chance."""

    runs: tuple[Run, ...]
    passed_alone: frozenset[str] = frozenset()  # Of the tests that failed in the first run.
    reused: int = 0  # How many of the results are from an earlier check.
    not_reused: str = ""  # Why none of an earlier check's could be.

    @property
    def last(self) -> Run:
        return self.runs[-1]

    def histories(self) -> Iterator[tuple[Case, tuple[CaseStatus, ...]]]:
        """Each test's most telling case, with its status in every run."""
        seen: dict[str, list[Case]] = {}
        for run in self.runs:
            for case in run.cases or ():
                seen.setdefault(case.id, []).append(case)
        for cases in seen.values():
            earlier: tuple[CaseStatus, ...] = ("failed",) if any(case.retried for case in cases) else ()
            telling = next((case for case in cases if case.status == "failed"), cases[-1])
            yield telling, (*earlier, *(case.status for case in cases))

    def cases(self) -> list[Case]:
        """A test that passed in either run is given as passed."""
        return [
            structs.replace(case, status="passed", retried=True)
            if {"passed", "failed"} <= set(statuses)
            else case
            for case, statuses in self.histories()
        ]

    def failures(self) -> list[Case]:
        return [case for case in self.cases() if case.status == "failed"]


def work_runs(context: Context, suite: Suite) -> Runs:
    def run() -> Runs:
        coverage = _coverage_wanted(context, suite)
        inputs = inputs_for(context, suite, coverage)
        with context.doing(f"running {suite.command}"):
            if not (wants_coverage(context) or isinstance(context.cache, NoCache)):
                from vfy.evidence.reuse.selective import run_selectively

                if runs := run_selectively(context, suite):
                    return runs
            return cached(
                context,
                inputs,
                Runs,
                lambda: run_with_rerun(
                    context, suite, context.workspace, coverage=coverage, read=inputs.read
                ),
                lambda runs: is_clean(runs, suite),
            )

    return context.once(("work", suite), run)


def _coverage_wanted(context: Context, suite: Suite) -> CoverageMode:
    """Every report names the changed functions that no test ran."""
    changed_source = any(is_source(change.path) for change in context.workspace.changes)
    if wants_coverage(context):
        return "lines_by_test" if changed_source and covers_while_tracing(suite.programs) else "lines"
    return "by_test" if changed_source else "off"


def base_run(context: Context, suite: Suite, only: Collection[str] | None = None) -> Run | None:
    """The base's tests on the base's source, or None where there is no base."""
    from vfy.evidence.trials import run_tests

    if context.workspace.base is None:
        return None
    # A hang may be the very fault that the work fixed. Compiled projects build afresh in the copy.
    is_quick = bool(suite.runners) and not any(runner.compiles for runner in suite.runners)
    patience = 10 * work_runs(context, suite).last.seconds + (20 if is_quick else 300)
    timeout = min(suite.settings.timeout, patience)
    return run_tests(context, suite, source_from="base", tests_from="base", only=only, timeout=timeout)


def base_run_of_failures(context: Context, suite: Suite, runs: Runs) -> Run | None:
    """How the tests that fail in `runs` did at the base. One that passes by itself needs its neighbours."""
    workspace = context.workspace
    if workspace.base_tree is None:
        return None
    if not workspace.changes and not workspace.changed_elsewhere:
        return work_runs(context, suite).last
    failures = [case for case in runs.failures() if not is_known(case, suite)]
    if runs.last.cases is None or any(case.id in runs.passed_alone for case in failures):
        return base_run(context, suite)
    added = {change.path for change in workspace.changes if change.kind == "added"}
    old = (case for case in failures if case.path not in added)
    return base_run(context, suite, selection_of(old, workspace.base_tree))


def all_cases(context: Context) -> list[Case]:
    """Every suite's tests on the work. Raises Unavailable unless each suite gave a complete list."""
    cases = []
    for suite in all_suites(context):
        runs = work_runs(context, suite)
        if runs.last.cases is None or not runs.last.completed or any(run.rigged for run in runs.runs):
            raise Unavailable(f"{suite.name} gave no trustworthy result for each test", "See `tests_pass`.")
        cases += runs.cases()
    if not cases:
        raise Unavailable("No tests were found", "Add tests, or set `tests.command` in vfy.yaml.")
    return cases


def run_with_rerun(
    context: Context,
    suite: Suite,
    workspace: Workspace,
    *,
    coverage: CoverageMode = "off",
    only: tuple[str, ...] | None = None,
    read: set[str] | None = None,
) -> Runs:
    """A test that fails again by itself has failed. One that passes so may still depend on the order."""
    run = partial(run_once, context, suite, workspace, read=read)
    first = run(coverage=coverage, only=only)
    failures = [case for case in first.failures if not is_known(case, suite)]
    has_failed = bool(first.exit_code) if first.cases is None else bool(failures)
    if not (has_failed and first.completed and not first.rigged):
        return Runs((first,))
    passed_alone: frozenset[str] = frozenset()
    if failures and _can_run_a_few(suite) and (chosen := selection_of(failures, context.workspace.work)):
        alone = run(only=tuple(sorted(chosen)))
        if not alone.selected and only is None:
            return Runs((first, structs.replace(alone, coverage=first.coverage, reach=first.reach)))
        if {case.id for case in failures} <= {case.id for case in alone.failures}:
            return Runs((first,))
        passed_alone = frozenset(case.id for case in alone.cases or () if case.status == "passed")
    second = run(coverage=coverage, only=only)
    failed_twice = {case.id for case in second.failures} & {case.id for case in failures}
    allows_chance = suite.settings.flaky == "pass"  # A third run cannot tell measuring from luck.
    if coverage != "off" and allows_chance and failed_twice and failed_twice <= passed_alone:
        # By themselves they also ran unmeasured, so the cause may be that and not the order.
        unmeasured = run(only=only)
        if is_clean(Runs((unmeasured,)), suite) and not unmeasured.rigged:
            return Runs((broken_by_measuring(unmeasured, suite),))
    return Runs((first, second), passed_alone)


def _can_run_a_few(suite: Suite) -> bool:
    """A report that the contract names is the user's too, and a few tests would overwrite it."""
    selects = bool(suite.runners) and all("select" in runner.can for runner in suite.runners)
    return selects and not suite.settings.results and not suite.coverage


def is_known(case: Case, suite: Suite) -> bool:
    """`known_failures` may be written from the project's folder or from the suite's."""
    return any(map(case.matches, _known_failures(suite).worth_trying(case)))


@lru_cache(maxsize=16)
def _known_failures(suite: Suite) -> Patterns:
    return Patterns(folder + each for each in suite.settings.known_failures for folder in ("", suite.folder))


def is_clean(runs: Runs, suite: Suite) -> bool:
    run = runs.last
    explained = all(is_known(case, suite) for case in run.failures) and bool(
        run.failures or not run.exit_code
    )
    return len(runs.runs) == 1 and run.completed and explained


def inputs_for(context: Context, suite: Suite, variant: object, tree: str | None = None) -> Inputs:
    outputs = tuple(normpath(suite.folder + pattern) for pattern in (*suite.results, *suite.coverage))
    details = (suite.base_command, suite.folder, suite.kind, suite.settings, variant)
    return Inputs(suite.command, context.environment(suite.folder), details, tree, outputs)
