"""What `vfy check` costs beside a project's own test command, whole process, with the runs interleaved.

uv run python benchmarks/check.py [--rounds N] [--rows warm|uncached] [--large-tree] CLONE...

A clone has its dependencies in `.venv` or `node_modules`, and tests that pass. pytest-testmon is timed too
where it is in that `.venv`. Each clone is put back as it was.
"""

import argparse
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clones import git, restored
from harness import CHECK, Cost, bench_folder, commit, run

from vfy.contract.contract import Contract
from vfy.evidence.probe import Context
from vfy.evidence.tests.runs import work_runs
from vfy.evidence.tests.suites import all_suites
from vfy.store.cache import FileCache
from vfy.toolchains.registry import read_source
from vfy.toolchains.roles import is_product, is_test_module
from vfy.workspace.workspace import open_workspace

# vfy's own peak, without that of the tests which it starts.
OWN_PEAK = """
import atexit, resource, sys
atexit.register(lambda: print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, file=sys.stderr))
from vfy.cli.main import main
main()
"""
TEST_HEAD = re.compile(r"""(\s*)(?:def test\w*(?=\((?:self)?\):$)|(?:it|test)\(["'](?=.*\{$))""", re.M)
RETURN = re.compile(r"([ \t]+)return\b")


class Clone:
    def __init__(self, root: Path, contract: Path) -> None:
        self.root, self._contract = root, contract
        self.check = (*CHECK, "--base", "HEAD", "--contract", str(contract))
        self.is_python = (root / ".venv").is_dir()
        self.has_testmon = any(root.glob(".venv/lib/*/site-packages/testmon"))
        contract.write_text("version: 1\n")
        with self._checking() as context:
            if self.is_python and "pytest" not in all_suites(context)[0].command:  # The peer needs it.
                contract.write_text("tests: {command: python -m pytest}\n")
        with self._checking() as context:
            suite = all_suites(context)[0]
            self.command = suite.argv or ("sh", "-c", f'{suite.command} "$@"', "sh")
            self.variables = {**dict(suite.variables), "PATH": context.environment()["PATH"]}
            files = context.workspace.work.files
        self.test_file = next(
            p for p in files if is_test_module(p) and TEST_HEAD.search((root / p).read_text())
        )
        self.source_file = next(filter(self._is_code, files))
        self.places: list[tuple[str, int]] = []

    @contextmanager
    def _checking(self) -> Iterator[Context]:
        with open_workspace(self.root, "HEAD") as workspace:
            context = Context(workspace, Contract.load(self._contract), (), FileCache())
            with context.cleanup:
                yield context

    def find_functions(self) -> None:
        """The last `return` of each function that a test entered, in a fixed random order."""
        with self._checking() as context:
            reach = work_runs(context, all_suites(context)[0]).last.reach
        places = set()
        for path, spans in (reach.spans if reach else {}).items():
            lines = (self.root / path).read_text().split("\n") if self._is_code(path) else []
            for span, _ in spans:
                returns = [n for n in range(span.first, min(span.last, len(lines))) if RETURN.match(lines[n])]
                places.update((path, n) for n in returns[-1:])
        self.places = random.Random(19).sample(sorted(places), len(places))

    def touch_source(self) -> None:
        with (self.root / self.source_file).open("a") as file:
            file.write("\n\n# Edited.\n" if self.is_python else "\n// Edited.\n")

    def _is_code(self, path: str) -> bool:
        return is_product(path) and path.endswith(".py" if self.is_python else (".ts", ".js"))

    def _in_style(self, statement: str) -> str:
        """The project's formatter is one of the checks."""
        has_semicolons = re.search(r"(?m)^import .*;$", (self.root / self.test_file).read_text())
        return f"{statement};" if has_semicolons else statement

    def reset(self) -> None:
        git(self.root, "checkout", "-q", "--", ".")

    def edit_function(self) -> None:
        """A change to the code and not to its behaviour."""
        path, number = self.places.pop()
        lines = (self.root / path).read_text().split("\n")
        statement = 'len("")' if self.is_python else self._in_style("Math.abs(1)")
        lines.insert(number, lines[number].partition("return")[0] + statement)
        (self.root / path).write_text("\n".join(lines))
        self.places = [(other, n + 1 if other == path and n > number else n) for other, n in self.places]

    def add_test(self, *, passes: bool) -> None:
        """A copy of one of the project's own, beside an edit to the source."""
        self.reset()
        self.touch_source()
        text = (self.root / self.test_file).read_text()
        lines = text.split("\n")
        tests = read_source(self.test_file, text).tests
        test = next(each for each in tests if TEST_HEAD.match(lines[min(each.lines) - 1]))
        first, *body = lines[min(test.lines) - 1 : max(test.lines)]
        indent = re.sub(r"\S.*", "", body[0])
        failing = 'assert len("ab") == 3' if self.is_python else self._in_style("expect(2).toBe(3)")
        copy = [TEST_HEAD.sub(r"\g<0>_again", first, 1), *([] if passes else [indent + failing]), *body]
        lines[max(test.lines) : max(test.lines)] = ["", *copy]
        (self.root / self.test_file).write_text("\n".join(lines))

    def own(self, *options: str, exit_code: int = 0, variables: tuple[str, ...] = ()) -> Cost:
        settings = (f"{name}={value}" for name, value in self.variables.items())
        return run(("env", *settings, *variables, *self.command, *options), self.root, exit_code=exit_code)


def show(title: str, target: float | None, pairs: list[tuple[Cost, Cost]]) -> None:
    """The median of each round's ratio."""
    ratios = sorted(mine.seconds / theirs.seconds for mine, theirs in pairs)
    cpu = statistics.median(mine.cpu_seconds / theirs.cpu_seconds for mine, theirs in pairs)
    seconds = [statistics.median(pair[side].seconds for pair in pairs) for side in (0, 1)]
    ratio = statistics.median(ratios)
    verdict = "" if target is None else f"; target {target} {'met' if ratio <= target else 'MISSED'}"
    print(
        f"  {title}: {ratio:.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f}; {seconds[0]:.2f} s against "
        f"{seconds[1]:.2f} s; CPU {cpu:.2f}){verdict}",
        flush=True,
    )


def warm(clone: Clone, rounds: int, temp: Path) -> None:
    """The rows that follow a first run, which is made with an empty cache."""
    data = (f"TESTMON_DATAFILE={tempfile.mkdtemp(dir=temp)}/data",)

    def testmon() -> Cost:
        return clone.own("-p", "testmon.pytest_testmon", "--testmon", variables=data)

    clone.touch_source()
    bare = clone.own()
    show("first run", 1.5, [(run(clone.check, clone.root), bare)])
    if clone.has_testmon:
        show("first run, pytest-testmon", None, [(testmon(), bare)])
    clone.find_functions()
    ours, theirs, unchanged = [], [], []
    for _ in range(rounds):
        clone.edit_function()
        bare = clone.own()
        ours.append((run(clone.check, clone.root), bare))
        unchanged.append((run(clone.check, clone.root), bare))
        theirs += [(testmon(), bare)] if clone.has_testmon else []
    show("after a one-function edit", 0.35, ours)
    if theirs:
        show("after a one-function edit, pytest-testmon", None, theirs)
    show("unchanged since the last check", 0.3, unchanged)
    clone.edit_function()
    done = subprocess.run(
        (sys.executable, "-c", OWN_PEAK, *clone.check[1:]), cwd=clone.root, capture_output=True
    )
    print(f"  vfy's own peak memory: {float(done.stderr.split()[-1]):.0f} MB; target 150 MB", flush=True)


def uncached(clone: Clone, rounds: int, _: Path) -> None:
    for title, code in (("uncached, one test added", 0), ("uncached, one test failing", 1)):
        pairs = []
        for _round in range(max(rounds // 3, 1)):
            clone.add_test(passes=not code)
            pairs.append(
                (run((*clone.check, "--no-cache"), clone.root, exit_code=code), clone.own(exit_code=code))
            )
        show(title, 1.6, pairs)


def large_tree(folder: Path, rounds: int) -> None:
    files = {f"d{n // 250}/f{n}.txt": f"file {n}\n" for n in range(50_000)}
    forms = ('file_exists("{0}")', 'file_contains("{0}", "file")', 'file_absent("{0}.orig")')
    constraints = (f"  - {forms[n % 3].format(name)}\n" for n, name in enumerate(list(files)[::50]))
    commit(folder, files | {"vfy.yaml": "guards: []\nconstraints:\n" + "".join(constraints)})
    time.sleep(1)  # Git rereads every file that is as new as its index.
    pairs = [(run(CHECK, folder), run(("git", "status"), folder)) for _ in range(rounds + 1)][1:]
    show("1,000 file constraints on 50,000 files, against git status", 10, pairs)
    print(f"  peak memory: {max(mine.megabytes for mine, _ in pairs):.0f} MB; target 150 MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", nargs="*", type=Path)
    parser.add_argument("--rounds", type=int, default=9, help="a third as many for the uncached rows")
    parser.add_argument("--rows", choices=("warm", "uncached"), help="only these")
    parser.add_argument("--large-tree", action="store_true", help="also a made-up tree of 50,000 files")
    options = parser.parse_args()
    with bench_folder() as temp:
        for path in options.clones:
            with restored(path.resolve()) as root:
                print(f"{root.name} at {git(root, 'rev-parse', '--short', 'HEAD').strip()}", flush=True)
                clone = Clone(root, temp / "vfy.yaml")
                for rows in (each for each in (warm, uncached) if options.rows in (None, each.__name__)):
                    rows(clone, options.rounds, temp)
        if options.large_tree:
            large_tree(temp / "large", options.rounds)


if __name__ == "__main__":
    main()
