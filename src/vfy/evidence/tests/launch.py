"""Runs a suite's command once, in the work or in a scratch copy."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from hashlib import sha256

from msgspec import structs

from vfy.evidence.probe import Context, Unavailable
from vfy.evidence.tests.blame import broken_by_measuring, may_be_our_doing, with_blame
from vfy.evidence.tests.cases import Run
from vfy.evidence.tests.reading import Stamps, fresh_reports, plain_run, read_run, report_files
from vfy.evidence.tests.suites import Suite
from vfy.evidence.tree.own_source import on_own_source
from vfy.home import cache_dir
from vfy.toolchains.runners import running
from vfy.toolchains.runners.protocol import CoverageMode, Launch, Selection
from vfy.toolchains.runners.reach import Place, reach_of, stretches
from vfy.toolchains.runners.recording import Recording
from vfy.workspace.host import file_lock
from vfy.workspace.process import Finished
from vfy.workspace.workspace import Workspace

__all__ = ["CoverageMode", "fresh_reports", "report_files", "run_once", "suite_turn"]

_MOST_FILES_MEASURED_APART = 20


@contextmanager
def suite_turn(context: Context) -> Iterator[None]:
    """Suites share ports and databases, so only one runs at a time for a project, across processes."""
    name = _turn(context)
    held_above = os.environ.get("VFY_SUITE_TURN") == name  # A test of the project runs vfy on it.
    with file_lock(context.workspace.temp / "turn" if held_above else cache_dir("locks") / name):
        yield


def _turn(context: Context) -> str:
    workspace = context.workspace
    return sha256(
        os.fsencode(workspace.repository.objects if workspace.repository else workspace.root)
    ).hexdigest()


def run_once(
    context: Context,
    suite: Suite,
    workspace: Workspace,
    *,
    coverage: CoverageMode = "off",
    only: Collection[str] | None = None,
    timeout: float | None = None,
    read: set[str] | None = None,
    collect_only: bool = False,
) -> Run:
    """`only` holds tests' ids and whole files' paths. It narrows what the command collects.

    `Run.selected` says whether the runner kept to it. Even then, a few more tests may have run.
    """
    if not (workspace.root / suite.folder).is_dir():
        return Run(exit_code=0, problem=(f"The folder {suite.folder} does not exist", "Correct `tests.dir`."))
    chosen = None if only is None else Selection.of(only, workspace.work)
    if chosen is not None and not chosen.files:
        return Run(exit_code=0, cases=(), selected=True)
    limit = timeout or suite.settings.timeout

    def run_in(place: Workspace, loaded: set[str]) -> Run:
        run = _run_in_turn(_Attempt(context, suite, place, limit, loaded, chosen, collect_only), coverage)
        if read is not None:
            read.update(loaded)
        return run

    return on_own_source(context, suite, workspace, run_in)


def _run_in_turn(attempt: "_Attempt", coverage: CoverageMode) -> Run:
    context, suite, workspace = attempt.context, attempt.suite, attempt.workspace
    chosen, collect_only = attempt.only, attempt.collect_only
    with suite_turn(context):
        running.drop_stale_bytecode(workspace)
        run = with_blame(attempt.recorded(coverage), context, suite, workspace)
        if may_be_our_doing(run, workspace, selecting=chosen is not None or collect_only):
            run = attempt.without_recorders(run, coverage)
        by_file = any(runner.one_file_at_a_time for runner in suite.runners)
        if coverage in ("by_test", "lines_by_test") and by_file and run.selected and run.completed:
            run = attempt.measured_by_file(run)
    return run


@dataclass
class _Attempt:
    context: Context
    suite: Suite
    workspace: Workspace
    timeout: float
    read: set[str]
    only: Selection | None
    collect_only: bool

    def recorded(self, coverage: CoverageMode) -> Run:
        suite = self.suite
        has_own_lines = bool(suite.coverage) and coverage in ("lines", "lines_by_test")
        launch = self._launch("off" if has_own_lines else coverage)
        listening = running.Listening(launch)
        before = report_files(launch.cwd, (*suite.results, *suite.coverage))
        finished = self.context.run(
            listening.command(),
            cwd=launch.cwd,
            env=launch.env,
            timeout=self.timeout,
            on_line=listening.read if listening.readers else None,
        )
        try:
            return self._read(listening, finished, before, coverage)
        except (LookupError, TypeError, ValueError) as error:
            reason = f"vfy could not read what its recorder wrote in `{suite.command}` ({error!r})"
            raise Unavailable(reason, "Report this, and set `tests.results` meanwhile.", ours=True) from error

    def _read(
        self, listening: running.Listening, finished: Finished, before: Stamps, coverage: CoverageMode
    ) -> Run:
        suite, workspace, launch = self.suite, self.workspace, listening.launch
        run = read_run(suite, listening, finished, before)
        self.read |= launch.recording.files_read()
        if coverage == "off":
            return run
        from vfy.evidence.coverage.gather import with_lines, with_reach

        if launch.coverage == "off":
            written = fresh_reports(launch.cwd, suite.coverage, before)
            return with_lines(run, suite, workspace, [file for file in written if workspace.reaches(file)])
        if coverage != "by_test":
            run = with_lines(run, suite, workspace, listening.coverage())
        return run if coverage == "lines" else with_reach(run, launch)

    def without_recorders(self, failed: Run, coverage: CoverageMode) -> Run:
        """The plain command's run if it shows that the recorders broke the suite, else `failed`."""
        suite, workspace = self.suite, self.workspace
        env = {**self._environment(), "VFY_JUNIT": str(workspace.new_folder("run") / "vfy-junit.xml")}
        command, env = running.unrecorded(suite.argv or suite.command, env)
        before = report_files(workspace.root / suite.folder, suite.results)
        with self.context.doing(f"running {suite.command} with no recorder"):
            finished = self.context.run(
                command, cwd=workspace.root / suite.folder, env=env, timeout=self.timeout
            )
        if finished.exit_code or finished.timed_out:
            return failed
        plain = plain_run(suite, workspace, finished, before, failed)
        if plain.cases == () or self.recorded(coverage).exit_code == 0:
            # Either no test ran, or the first failure was chance, which is for the rerun to report.
            return failed
        if coverage != "off" and (unmeasured := self.recorded("off")).exit_code == 0:
            return broken_by_measuring(unmeasured, suite)
        return plain

    def measured_by_file(self, run: Run) -> Run:
        """For a runner that measures only a whole run. Lines that ran on import count for each file."""
        assert self.only
        files = self.only.files
        if len(files) > _MOST_FILES_MEASURED_APART:
            return run
        ran: dict[str | None, list[Place]] = {}
        for path in files.keys() & {case.path for case in run.cases or ()}:
            alone = replace(self, only=Selection({path: files[path]})).recorded("lines")
            if alone.coverage is not None:
                lines = alone.coverage.items()
                ran[path] = [(source, s) for source, file in lines for s in (None, *stretches(file.hit))]
        return structs.replace(run, reach=reach_of(ran)) if ran else run

    def _environment(self) -> dict[str, str]:
        env = self.context.environment(self.suite.folder, self.workspace)
        env = running.as_the_project_runs(env, self.suite.variables, self.workspace.root / self.suite.folder)
        return {**env, "VFY_SUITE_TURN": _turn(self.context)}

    def _launch(self, coverage: CoverageMode) -> Launch:
        context, suite, workspace = self.context, self.suite, self.workspace
        cwd, plain = workspace.root / suite.folder, context.environment(suite.folder, workspace)
        return Launch(
            workspace=workspace,
            folder=suite.folder,
            command=suite.argv or suite.command,
            programs=tuple(program.argv for program in suite.programs),
            assigned=frozenset(name for program in suite.programs for name in program.assigned),
            env=self._environment(),
            recording=Recording(workspace.new_folder("run")),
            trusted=workspace.base_tree or workspace.work,
            run=lambda argv: context.run(argv, cwd=cwd, env=plain, timeout=suite.settings.timeout),
            only=self.only.by_file() if self.only and suite.results else self.only,
            coverage=coverage,
            has_own_report=bool(suite.results),
            collect_only=self.collect_only,
        )
