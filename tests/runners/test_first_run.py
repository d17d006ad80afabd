"""A recorder breaks no suite, a missing environment is not the work's fault, and doctor tells the truth."""

import json

import pytest
from support import BROKEN_CALC, CALC, CALC_TESTS, ONLY_TESTS_PASS, needs_program, result

import vfy
from vfy import Contract
from vfy.cli.diagnosis import diagnose
from vfy.evidence.probe import Context, Unavailable
from vfy.evidence.tests.launch import run_once
from vfy.evidence.tests.suites import all_suites, due_suites
from vfy.store.cache import NoCache
from vfy.toolchains.runners.symptoms import missing_from
from vfy.workspace.workspace import open_workspace

UNITTEST = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): {}\n"


def run(project, command=None, **options):
    contract = Contract.from_dict({"tests": {"command": command}} if command else {})
    with open_workspace(project.root) as workspace:
        context = Context(workspace, contract, (), NoCache())
        return run_once(context, all_suites(context)[0], workspace, **options)


@pytest.mark.parametrize(
    "tests",
    [
        "import os, sys\nif 'VFY_NOTES' in os.environ: sys.exit(3)\n" + UNITTEST.format("pass"),
        "import sys\n" + UNITTEST.format("self.assertFalse([m for m in sys.modules if m[:4] == 'vfy_'])"),
    ],
    ids=["the run", "one test"],
)
def test_where_a_recorder_breaks_the_suite_the_plain_command_is_used(project, tests):
    found = run(project.write({"test_a.py": tests}))
    assert (found.exit_code, found.cases) == (0, None)
    assert "vfy's fault" in found.weakened


def test_where_only_measuring_breaks_the_suite_each_test_still_has_a_result(project):
    tests = "import os, sys\nif 'VFY_REACH' in os.environ: sys.exit(3)\n" + UNITTEST.format("pass")
    found = run(project.write({"test_a.py": tests}), coverage="by_test")
    assert (found.exit_code, len(found.cases), found.reach) == (0, 1, None)
    assert "vfy's fault" in found.weakened


def test_a_test_may_pause_profiling_and_put_back_what_it_found(project):
    pause = "found = sys.getprofile(); sys.setprofile(None); sys.setprofile(found); calc.add(1, 2)"
    tests = "import calc, sys\n" + UNITTEST.format(pause)
    found = run(project.write({"calc.py": CALC, "test_a.py": tests}), coverage="by_test")
    assert (found.exit_code, found.weakened) == (0, "")
    assert "calc.py" in repr(found.reach)


@pytest.mark.parametrize(
    ("fails_if", "passes"),
    [("os.getenv('VFY_' + 'REACH')", True), ("T.ran_first", False)],
    ids=["while measured", "after its neighbour"],
)
def test_a_failure_that_only_measuring_causes_is_not_the_works(project, fails_if, passes):
    tests = "import os\n" + UNITTEST.format("T.ran_first = True")
    tests += f"    ran_first = False\n    def test_b(self): self.assertFalse(bool({fails_if}))\n"
    project.write({"calc.py": CALC, "test_a.py": tests}).commit()
    report = project.write({"calc.py": CALC + "# A remark.\n"}).check(ONLY_TESTS_PASS)
    assert (result(report, "tests_pass").status == "satisfied") is passes
    assert ("vfy's fault" in repr(report.assumptions)) is passes


def test_where_flaky_tests_fail_a_third_run_excuses_nothing(project):
    tests = "import os\n" + UNITTEST.format("self.assertFalse(os.getenv('VFY_' + 'REACH'))")
    project.write({"calc.py": CALC, "test_a.py": tests}).commit().write({"calc.py": CALC + "# A remark.\n"})
    contract = Contract.from_dict({"guards": ["tests_pass"], "tests": {"flaky": "fail"}})
    assert result(vfy.check(project.root, base="HEAD", contract=contract), "tests_pass").status == "failed"


def test_what_a_thread_runs_counts_for_the_test_during_which_it_ran(project):
    source = "def a(): return 1\ndef b(): return 2\ndef waits(began, over):\n    began.set(); over.wait()\n"
    tests = """
import threading, unittest, lib
from concurrent.futures import ThreadPoolExecutor
pool, began, over = ThreadPoolExecutor(1), threading.Event(), threading.Event()
class T(unittest.TestCase):
    def test_1(self): pool.submit(lib.a).result()
    def test_2(self): pool.submit(lib.b).result()
    def test_3(self): (thread := threading.Thread(target=lib.a)).start(); thread.join()
    def test_4(self): pool.submit(lib.waits, began, over); began.wait()
    def test_5(self): over.set()
"""
    reach = run(project.write({"lib.py": source, "test_a.py": tests}), coverage="by_test").reach
    a, b, waits = ({test[-1] for test in reach.tests_entering("lib.py", [line])} for line in (1, 2, 3))
    assert (a, b) == ({"1", "3"}, {"2"}) and "4" in waits


def test_an_ordinary_failure_runs_once(project):
    tests = "import os, sys\nsys.path.insert(0, os.environ.get('LIB', '.'))\n"
    tests += UNITTEST.format("open('runs', 'a').write('x'); self.fail()")
    assert len(run(project.write({"test_a.py": tests})).failures) == 1
    assert (project.root / "runs").read_text() == "x"


@pytest.mark.parametrize(
    ("declared", "command", "is_ours"),
    [("Absent-Lib>=1", None, True), ("", None, False), ("", "absent-runner", True)],
    ids=["a dependency", "a module that is yet to be written", "a program"],
)
def test_what_is_not_installed_is_not_the_works_fault(project, declared, command, is_ours):
    files = {"requirements.txt": declared, "test_a.py": "import absent_lib\n" + UNITTEST.format("pass")}
    found = run(project.commit(files), command)
    assert (found.ours, bool(found.problem), bool(found.failures)) == (is_ours, is_ours, not is_ours)


def test_a_later_step_that_is_not_installed_is_not_the_works_fault(project):
    found = run(project.commit({"test_a.py": UNITTEST.format("pass")}), "python -m unittest && absent-tool")
    assert (found.ours, len(found.cases)) == (True, 1)


def test_a_program_that_the_work_is_the_first_to_call_is_its_fault(project):
    project.commit({"check.sh": "true\n"}).write({"check.sh": "absent-tool\n"})
    assert not run(project, "sh check.sh").ours


def test_shared_fixtures_and_subprocesses_count_for_their_tests_and_imports_for_none(project):
    source = "def at_import(): pass\ndef shared(): pass\ndef in_child(): pass\nat_import()\n"
    tests = """
        import subprocess, sys, pytest, lib
        @pytest.fixture(scope="module")
        def made(): lib.shared()
        def test_first(made): pass
        def test_second(made): pass
        def test_child(): subprocess.run([sys.executable, "-c", "import lib; lib.in_child()"], check=True)
        def test_nothing(): pass
    """
    reach = run(project.write({"lib.py": source, "test_a.py": tests}), coverage="by_test").reach
    assert reach.tests_entering("lib.py", [2]) == {"test_a.py::test_first", "test_a.py::test_second"}
    assert reach.tests_entering("lib.py", [3]) == {"test_a.py::test_child"}
    assert "lib.py" not in reach.files_run_by("test_a.py::test_nothing")
    assert [span.name for span in reach.outside_tests("lib.py")] == ["at_import"]


def test_a_selection_loads_no_other_file_and_may_match_nothing(project):
    project.write({"calc.py": CALC, "test_calc.py": CALC_TESTS, "test_broken.py": "def test_a(:"})
    found = run(project, only=["test_calc.py::test_add", "tests/absent.py"])
    assert ([case.id for case in found.cases], found.exit_code) == (["test_calc.py::test_add"], 0)
    nothing = run(project, only=["tests/absent.py"])
    assert (nothing.cases, nothing.exit_code, nothing.selected) == ((), 0, True)


def python_package(name, *needs):
    manifest = f"[project]\nname = '{name}'\ndependencies = {list(needs)}"
    return {
        f"{name}/pyproject.toml": manifest,
        f"{name}/code.py": "",
        f"{name}/test_it.py": "def test_a(): 1",
    }


def node_package(name, *needs):
    manifest = {"name": name, "scripts": {"test": "jest"}, "dependencies": dict.fromkeys(needs, "*")}
    return {f"{name}/package.json": json.dumps(manifest), f"{name}/code.py": ""}


def go_package(name, *needs):
    manifest = f"module {name}\n" + "".join(f"require {each} v0.0.0\n" for each in needs)
    return {f"{name}/go.mod": manifest, f"{name}/code.py": "", f"{name}/a_test.go": ""}


@pytest.mark.parametrize("package", [python_package, node_package, go_package])
def test_a_change_runs_the_suites_that_depend_on_it_and_one_that_none_owns_runs_all(project, package):
    project.commit(package("a") | package("b", "a") | package("c", "b") | package("d") | {"data.json": ""})
    for changed, due in (("b/code.py", "bc"), ("a/code.py", "abc"), ("data.json", "abcd")):
        with open_workspace(project.write({changed: "1"}).root) as workspace:
            suites = due_suites(Context(workspace, Contract.from_dict({}), (), NoCache()))
        assert "".join(suite.name for suite in suites) == due


@pytest.mark.parametrize(
    ("package", "path", "text", "due"),
    [
        (node_package, "b/use.js", "const { x } = require('a/code');", "ab"),
        (node_package, "b/use.ts", "import { x } from '../a/code.js';", "ab"),
        (node_package, "b/use.js", "require('../a');", "ab"),
        (node_package, "b/package.json", '{"scripts": {"test": "jest"}, "dependencies": {"z": "workspace:a@*"}}', "ab"),
        (node_package, "b/use.js", "require('ab'); log('a');", "a"),
        (go_package, "b/use.go", 'import (\n\tz "a/inner"\n)', "ab"),
        (python_package, "b/use.py", "from only_a.inner import x", "ab"),
        (python_package, "b/use.py", "import code", "a"),
    ],
)  # fmt: skip
def test_a_package_depends_on_what_it_imports_though_it_declares_nothing(project, package, path, text, due):
    project.commit(package("a") | package("b") | {"a/src/only_a/inner.py": "", path: text})
    with open_workspace(project.write({"a/code.py": "1"}).root) as workspace:
        suites = due_suites(Context(workspace, Contract.from_dict({}), (), NoCache()))
    assert "".join(suite.name for suite in suites if suite.name in "ab") == due


@pytest.mark.parametrize(("fields", "due"), [({}, 1), ({"workspaces": ["b"]}, 2)])
def test_a_package_that_the_top_command_misses_runs_for_its_own_files_and_as_a_member(project, fields, due):
    top = {"name": "a", "scripts": {"test": "mocha"}, **fields}
    project.commit({"package.json": json.dumps(top), "a.js": ""} | node_package("b", "a"))
    for changed, count in (("a.js", due), ("b/code.py", 2)):
        with open_workspace(project.write({"a.js": "", changed: "1"}).root) as workspace:
            assert len(due_suites(Context(workspace, Contract.from_dict({}), (), NoCache()))) == count


def test_a_selection_reaches_the_second_step_of_a_command(project):
    project.write({"test_a.py": "def test_a(): 1", "test_b.py": "def test_b(): 1"})
    found = run(project, "pytest test_a.py && pytest test_b.py", only=["test_b.py"])
    assert [case.id for case in found.cases] == ["test_b.py::test_b"]


@pytest.mark.parametrize(
    ("said", "name"),
    [
        ("No module named 'bs4'", "beautifulsoup4"),
        ("pytest: error: unrecognized arguments: --cov=a", "pytest-cov"),
        ("pytest: error: unrecognized arguments: -n auto", "pytest-xdist"),
        ("fixture 'mocker' not found", "pytest-mock"),
        ("fixture 'client' not found", None),
        ("go: downloading a.io/b v1.1.0\np.go:3:8: module lookup disabled by GOPROXY=off", "a.io/b"),
        ("go: downloading a.io/b v1.1.0\np.go:3:8: undefined: x", None),
        ('p.go:3:8: a.io/b@v1.1.0: Get "https://a.io": no such host', "a.io/b"),
        ("Preset ts-jest/presets/esm not found relative to rootDir", "ts-jest"),
        ("Module <rootDir>/a.js in the transform option was not found", None),
        ("error: failed to download `itoa v1.0.1`", "itoa"),
        ("go: -race requires cgo; enable cgo by setting CGO_ENABLED=1", "cgo"),
        ('# runtime/cgo\ncgo: C compiler "gcc" not found: exec: "gcc": executable file not found', "gcc"),
    ],
)
def test_what_a_message_says_is_missing(said, name):
    assert getattr(missing_from(said), "name", None) == name


def test_no_test_is_asked_for_while_the_tests_cannot_run(project):
    project.commit({"calc.py": BROKEN_CALC, "test_calc.py": CALC_TESTS}).write({"calc.py": CALC})
    contract = Contract.from_dict({"guards": ["tests_pass"], "tests": {"command": "absent-runner"}})
    judged = result(vfy.check(project.root, base="HEAD", contract=contract, task="Fix add"), "task_shown")
    assert (judged.status, judged.next_action) == ("unknown", "See `tests_pass`.")


def test_source_that_no_suite_owns_or_loads_is_unknown(project):
    project.commit(python_package("a") | python_package("b")).write({"c/orphan.py": "x = 1\n"})
    judged = result(project.check(ONLY_TESTS_PASS), "tests_pass")
    assert (judged.status, judged.findings[0].path) == ("unknown", "c/orphan.py")


def doctor(project):
    return {item.name: item for item in diagnose(project.root)}


def test_doctor_counts_tests_without_running_them_and_says_what_is_not_in_force(project):
    project.commit({"calc.py": BROKEN_CALC, "test_calc.py": CALC_TESTS + "    open('ran', 'w')\n"})
    items = doctor(project.write({"vfy.yaml": "tests: {command: make check}"}))
    assert items["tests of the project"].ok and "collects 2 tests" in items["tests of the project"].found
    assert not (project.root / "ran").exists()
    assert not items["contract"].ok and "not committed" in items["contract"].found


@needs_program("make")
@pytest.mark.parametrize(
    ("files", "is_ok", "said"),
    [
        ({"test_a.py": "import absent\n" + UNITTEST.format("pass")}, False, "1 of its files do not load"),
        ({"test_a.py": "import unittest\n"}, False, "collects no test"),
        ({"Makefile": "test:\n\ttrue\n"}, True, "no result for each test"),
        ({"Makefile": "test:\n\tfalse\n"}, False, "exits 2"),
    ],
)
def test_doctor_ticks_only_a_command_that_works(project, files, is_ok, said):
    item = doctor(project.write(files))["tests of the project"]
    assert item.ok == is_ok and said in item.found


def test_a_runner_class_of_the_projects_own_and_a_test_named_test_case(project):
    script = """
        import unittest
        class T(unittest.TestCase):
            def test_case(self): pass
            def test_wrong(self): self.fail()
        class Quiet:
            def run(self, suite): return suite(unittest.TestResult())
        unittest.main(testRunner=Quiet())
    """
    found = run(project.write({"check.py": script}), "python check.py")
    assert [(case.name, case.status) for case in found.cases] == [
        ("T::test_case", "passed"),
        ("T::test_wrong", "failed"),
    ]
    assert found.completed


def test_lines_by_test_need_no_coverage_library(project):
    source = "def sign(n):\n    if n < 0:\n        return -1\n    return 1\n"
    tests = "import lib\n" + UNITTEST.format("lib.sign(1)")
    project.write({"lib.py": source, "test_a.py": tests, "shadow/coverage.py": "raise ImportError"})
    found = run(project, "PYTHONPATH=shadow python -m unittest", coverage="lines_by_test")
    assert found.coverage["lib.py"].missed == {3}
    assert [found.reach.tests_running("lib.py", [line]) for line in (3, 4)] == [
        set(),
        {"test_a.py::T::test_a"},
    ]


def test_the_projects_own_report_is_still_written(project):
    project.write({"pytest.ini": "[pytest]\naddopts = --junitxml=own.xml", "test_a.py": "def test_a(): pass"})
    assert len(run(project).cases) == 1 and (project.root / "own.xml").exists()


def test_a_command_that_shuts_the_recorders_out_is_judged_by_its_exit_status(project):
    found = run(project.write({"test_a.py": UNITTEST.format("pass")}), "python -I -m unittest")
    assert (found.exit_code, found.cases) == (0, None)


def test_a_damaged_recording_is_vfys_fault(project):
    command = """echo '{"event": "case"}' > "$VFY_RECORD/a.jsonl" """
    with pytest.raises(Unavailable) as raised:
        run(project, command)
    assert raised.value.ours
