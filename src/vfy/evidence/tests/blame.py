"""Tells a failure of the work from a missing environment, and from one that a recorder may have caused."""

import re

from msgspec import structs

from vfy.evidence.probe import Context
from vfy.evidence.tests.cases import COLLECTION, Run, last_lines
from vfy.evidence.tests.suites import Suite
from vfy.toolchains.runners.finding.suites import declares_dependency
from vfy.toolchains.runners.registry import runner_of
from vfy.toolchains.runners.symptoms import Missing, missing_from, notices_recorders
from vfy.workspace.process import EXIT_NOT_FOUND
from vfy.workspace.trees import DiskTree
from vfy.workspace.workspace import Workspace

_REMEDY = "Install the project's dependencies and test tools; `vfy doctor` shows what is used."
_MOST_FILES_READ = 20
_LAST_STEP_LINES = 3


def with_blame(run: Run, context: Context, suite: Suite, workspace: Workspace) -> Run:
    """Marks a run whose every failure is a program or package that is not installed."""
    if not run.exit_code or run.timed_out or run.rigged:
        return run
    if run.failures and (suite.settings.known_failures or workspace is not context.workspace):
        return run  # The caller has its own reading of tests that fail.
    # After tests that passed, a later step of the command may be what is missing.
    output = last_lines(run.output, _LAST_STEP_LINES) if run.cases else run.output
    texts = [case.message for case in run.failures] or ([] if run.cases and run.cut_short else [output])
    missing = [missing_from(text) for text in texts]
    if missing and all(each and _is_the_machines(each, context) for each in set(missing)):
        names = ", ".join(sorted({f"`{each.name}`" for each in missing if each})[:5])
        problem = (f"`{suite.command}` needs {names}, which is not installed", _REMEDY)
        cases = tuple(case for case in run.cases or () if case.status != "failed")
        return structs.replace(run, problem=problem, ours=True, cases=cases or None, cut_short=False)
    if run.exit_code == EXIT_NOT_FOUND and not run.cases:
        problem = (f"`{suite.command}` needs a program that was not found", _REMEDY)
        return structs.replace(run, problem=problem, cases=None)
    return run


def _is_the_machines(missing: Missing, context: Context) -> bool:
    """A package must be one that the base declares: any other may be the work's to write, or its mistake."""
    workspace = context.workspace
    stem = re.compile(rf"(?:^|/){re.escape(missing.name)}(?:/|\.\w+$|$)")
    if any(stem.search(change.path) for change in workspace.changes if change.kind == "deleted"):
        return False
    if not missing.is_tool:
        trusted = workspace.base_tree or workspace.work
        return runner_of((missing.name,)) is not None or declares_dependency(trusted, missing.name)
    word = re.compile(rf"(?<![\w-]){re.escape(missing.name)}(?![\w-])")
    changed = [change.path for change in workspace.changes]
    asks = (
        any(map(word.search, tree.texts(changed).values())) if tree else False
        for tree in (workspace.base_tree, workspace.work)
    )
    return list(asks) != [False, True]  # Unless the work is the first to call it.


def may_be_our_doing(run: Run, workspace: Workspace, *, selecting: bool) -> bool:
    """Whether to try the plain command. An ordinary failure of an ordinary test is not worth a second run."""
    if not run.exit_code or run.timed_out or run.rigged or run.problem:
        return False
    if any(
        notices_recorders(text, in_source=False) for text in (run.output, *(c.message for c in run.failures))
    ):
        return True
    if selecting:  # The plain command would run every test.
        return False
    if not run.failures:
        return True
    files = list({case.path for case in run.failures if case.path and case.name != COLLECTION})
    sources = DiskTree(workspace.root).texts(files).values() if len(files) <= _MOST_FILES_READ else ()
    return bool(sources) and all(notices_recorders(text, in_source=True) for text in sources)


def broken_by_measuring(unmeasured: Run, suite: Suite) -> Run:
    """Marks a run that passed with coverage off, after two that failed with it on."""
    problem = "measuring what the tests run breaks this suite, which is vfy's fault"
    weakened = f"`{suite.command}` ran with no coverage: {problem}."
    return structs.replace(unmeasured, weakened=weakened, coverage_problem=problem)
