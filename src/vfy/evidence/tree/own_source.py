"""Sees to it that tests run the source in front of them, not an old build or an installed copy."""

import os
from collections.abc import Callable
from copy import copy as shallow_copy
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from vfy.evidence.probe import Context
from vfy.evidence.tests.cases import Run, last_lines
from vfy.evidence.tests.suites import Suite
from vfy.toolchains.builds import ANY_KIND, Build, Builds, StandIn
from vfy.toolchains.registry import facets
from vfy.workspace import host
from vfy.workspace.isolation import isolation_at
from vfy.workspace.workspace import Workspace

RunIn = Callable[[Workspace, set[str]], Run]  # It adds the files that the tests loaded to the set.


def on_own_source(context: Context, suite: Suite, workspace: Workspace, run: RunIn) -> Run:
    """What must be built first is built in a scratch copy, so the user's own build is left alone."""
    trial = _Trial(context, suite, run)
    need: _Need = context.once(("needs a build", suite), _Need)
    if need.of_build is not True and (unbuilt := trial.without_absent_builds(workspace)):
        found = _in_place_or_copy(unbuilt, context, workspace)
        skips = any(case.status == "skipped" for case in found.cases or ())  # Perhaps for want of the build.
        passed = found.completed and not found.exit_code and not skips
        if passed and not found.selected:
            need.of_build = False
        if passed or need.of_build is False:
            return found
        need.of_build = True
    return _in_place_or_copy(trial, context, workspace)


@dataclass
class _Need:
    """Many suites name their package and yet run its source, which only a run can tell."""

    of_build: bool | None = None


def _in_place_or_copy(trial: "_Trial", context: Context, workspace: Workspace) -> Run:
    if workspace.root != workspace.origin or isolation_at(workspace.root):
        return trial.in_copy(workspace)
    stale = trial.stale()
    needs_copy = any(each.runs_only_in_copy(context.workspace, trial.changed) for each in trial.languages)
    if not needs_copy and all(build.part_of_tests for build in stale):
        found = trial.as_it_is(workspace)
        if not (stale and trial.stale()):
            return found
    from vfy.workspace.scratch import scratch_copy

    with scratch_copy(workspace) as copy:
        return trial.in_copy(copy)


class _Trial:
    def __init__(self, context: Context, suite: Suite, run: RunIn) -> None:
        self._context, self._suite, self._run = context, suite, run
        kinds = {runner.kind for runner in suite.runners}
        self.languages: list[Builds] = [
            each for each in facets("builds") if not kinds or each.KIND in (*kinds, ANY_KIND)
        ]
        self.changed = [change.path for change in context.workspace.changes]
        self._builds = [build for each in self.languages for build in self._builds_of(each)]

    def _builds_of(self, language: Builds) -> list[Build]:
        workspace = self._context.workspace
        return self._context.once(
            ("builds", language.KIND), lambda: list(language.builds_of(workspace, self.changed))
        )

    def without_absent_builds(self, workspace: Workspace) -> "_Trial | None":
        """Tests cannot run an old build where there is none. None if that leaves every build in."""
        trial, roots = shallow_copy(self), (workspace.root, workspace.origin)
        trial._builds = [
            build
            for build in self._builds
            if build.part_of_tests
            or not build.may_be_unused
            or any((root / path).exists() for root in roots for path in build.outputs)
        ]
        return trial if trial._builds != self._builds else None

    def stale(self) -> list[Build]:
        """In the user's own folder."""
        origin = self._context.workspace.origin
        return [
            build
            for build in self._builds
            if max(_written(origin / path) for path in build.outputs)
            < max(_edited(origin / path) for path in build.sources)
        ]

    def as_it_is(self, workspace: Workspace) -> Run:
        found, others = self._run_watching(workspace)
        if others and all(each.variables for each in others):
            env = self._context.environment(self._suite.folder, workspace)
            for name, folder in {pair for each in others for pair in each.variables}:
                env[name] = os.pathsep.join(filter(None, (folder, env.get(name))))
            first = {name: env[name] for each in others for name, _ in each.variables}
            found, others = self._run_watching(replace(workspace, variables={**workspace.variables, **first}))
        if others:
            problem = f"The tests ran {others[0].loaded} in place of {others[0].source}"
            return _showing_nothing(
                found, problem, "Install this checkout in editable mode, or build it again."
            )
        return found

    def in_copy(self, copy: Workspace) -> Run:
        stale, unbuilt = self.stale(), []
        for build in self._builds:
            if (build in stale or self._differs(copy, build)) and (why := self._build(copy, build)):
                unbuilt.append((build, why))
        for build, why in unbuilt:
            if not build.may_be_unused:
                return self._not_built(Run(exit_code=0), build, why)
        found = self.as_it_is(copy)
        for build, why in unbuilt if found.exit_code or not found.completed else ():
            if not all((copy.root / path).exists() for path in build.outputs):  # Or the tests built them.
                return self._not_built(found, build, why)
        return _unless_left_out(found, copy)

    def _run_watching(self, workspace: Workspace) -> tuple[Run, list[StandIn]]:
        loaded: set[str] = set()
        found = self._run(workspace, loaded)
        return found, [s for each in self.languages for s in each.stand_ins(workspace, self.changed, loaded)]

    def _differs(self, copy: Workspace, build: Build) -> bool:
        """Once it has, the copy's outputs are no longer the user's."""
        edited: set[Build] = self._context.once(("rebuilt", copy.root), set)
        origin = self._context.workspace.origin
        if any(_bytes(copy.root / path) != _bytes(origin / path) for path in build.sources):
            edited.add(build)
        return build in edited

    def _build(self, copy: Workspace, build: Build) -> str:
        """Why the outputs could not be made again, in which case they are gone; else nothing."""
        isolation = isolation_at(copy.root)
        assert isolation
        why = "the project has no script that builds it"
        for path in build.outputs:  # A script often begins by removing them, which a layer would refuse.
            isolation.layers.pop(copy.root / path, None)
        if build.command:
            shown = host.join(host.shell_words(build.command))
            with self._context.doing(f"running {shown} in a copy"):
                done = self._context.run(
                    build.command,
                    cwd=copy.root / build.folder,
                    env=self._context.environment(build.folder or ".", copy),
                    timeout=self._suite.settings.timeout,
                )
            if not (done.exit_code or done.timed_out):
                outputs = ", ".join(build.outputs)
                note = f"Tests in a copy ran after `{shown}`, as {outputs} did not match the source."
                self._context.assumptions[f"build: {build.folder or '.'}"] = note
                return ""
            why = f"`{shown}` failed:\n{last_lines(done.output)}"
        for path in build.outputs:
            host.remove_tree(copy.root / path)
            for folder in (copy.root / path).parents:  # A layer would still show it.
                isolation.layers.pop(folder, None)
        return why

    def _not_built(self, run: Run, build: Build, why: str) -> Run:
        problem = f"{', '.join(build.outputs)} was not built from {build.sources[0]} as it is now, and {why}"
        return _showing_nothing(run, problem, "Build the project, and check again.")


def _unless_left_out(run: Run, copy: Workspace) -> Run:
    """A failure for want of something that vfy could not copy says nothing of the code."""
    said = " ".join([run.output, *(case.message for case in run.failures)]) if run.exit_code else ""
    for path in sorted(copy.left_out):
        name = os.path.basename(path)
        if any(f"{name}{end}" in said for end in ("/", "\\", "'", '"')):
            problem = f"The tests need {path}, which is too large to copy safely on this system"
            return structs.replace(
                _showing_nothing(run, problem, "Have the tests use a smaller sample."), ours=True
            )
    return run


def _showing_nothing(run: Run, problem: str, remedy: str) -> Run:
    return Run(exit_code=0, seconds=run.seconds, output=run.output, problem=(problem, remedy))


def _written(output: Path) -> int:
    files = (os.path.join(folder, name) for folder, _, names in os.walk(output) for name in names)
    return max((os.lstat(file).st_mtime_ns for file in ([output] if output.is_file() else files)), default=0)


def _edited(source: Path) -> int:
    """A deleted file last changed when its folder did."""
    return next(path for path in (source, *source.parents) if path.exists()).stat().st_mtime_ns


def _bytes(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None
