"""Tests run the work's source, not an old build or an installed copy."""

import json
import os
import subprocess
import sys

import pytest
from support import BROKEN_CALC, CALC, CALC_TESTS, ONLY_TESTS_PASS, Project, needs_program, result

from vfy import Contract
from vfy.evidence.probe import Context
from vfy.evidence.tests.suites import all_suites
from vfy.evidence.trials import run_tests
from vfy.store.cache import NoCache
from vfy.workspace.workspace import open_workspace

PYTEST = {"command": "python -m pytest"}
NODE_TEST = 'require("node:test")("adds", () => require("assert").equal(require("{}").sum, 2));'


def aged(project, *paths):
    for path in paths:
        os.utime(project.root / path, (0, 0))
    return project


@needs_program("npm")
@pytest.mark.parametrize(("script", "status"), [("cp src/a.js dist/", "failed"), ("exit 1", "unknown")])
def test_a_stale_build_is_made_again_in_a_copy(project, script, status):
    package = {"main": "dist/a.js", "scripts": {"build": script, "test": "node --test test/"}}
    project.commit(
        {
            ".gitignore": "dist\n",
            "package.json": json.dumps(package),
            "test/a.test.js": NODE_TEST.format(".."),
        }
    )
    project.write({"src/a.js": "exports.sum = 3;", "dist/a.js": "exports.sum = 2;"})
    assert aged(project, "dist/a.js").judge("tests_pass").status == status
    assert (project.root / "dist/a.js").read_text() == "exports.sum = 2;"


@needs_program("npm")
@pytest.mark.parametrize(
    ("test", "status", "is_built"),
    [
        (NODE_TEST.format("../src/b.js") + ' // Not from "dist/".', "satisfied", False),
        (NODE_TEST.format("../dist/b.js"), "satisfied", True),
        ("const skip = !require('fs').existsSync('dist');" + NODE_TEST.format("..").replace(",", ", {skip},", 1), "failed", True),
    ],
    ids=["runs the source", "needs the build", "skips without it"],
)  # fmt: skip
def test_an_absent_build_is_made_only_for_tests_that_need_it(project, test, status, is_built):
    package = {"main": "dist/a.js", "scripts": {"build": "cp -r src dist", "test": "node --test"}}
    project.commit({".gitignore": "dist\n", "package.json": json.dumps(package), "test/a.test.js": test})
    project.write({"src/a.js": "exports.sum = 3;", "src/b.js": "exports.sum = 2;"})
    report = project.check(ONLY_TESTS_PASS)
    assert (result(report, "tests_pass").status, "build: ." in report.assumptions) == (status, is_built)
    assert not (project.root / "dist").exists()


def test_a_stale_extension_that_nothing_builds_shows_nothing(project):
    project.commit(
        {".gitignore": "*.so\n", "pyproject.toml": "", "calc.py": CALC, "test_calc.py": CALC_TESTS}
    )
    found = aged(project.write({"fast.c": "int x;", "fast.so": ""}), "fast.so").judge("tests_pass")
    assert (found.status, "fast.so was not built from fast.c" in found.reason) == ("unknown", True)
    assert aged(project.write({"fast.so": ""}), "fast.c").judge("tests_pass").status == "satisfied"


@pytest.mark.parametrize(("native", "status"), [({}, "failed"), ({"code/calc/fast.c": ""}, "unknown")])
def test_an_installed_copy_does_not_stand_in_for_the_source(project, tmp_path, monkeypatch, native, status):
    monkeypatch.setenv("PYTHONPATH", str(Project(tmp_path / "site").write({"calc/__init__.py": CALC}).root))
    project.commit({"code/calc/__init__.py": CALC, "tests/test_calc.py": CALC_TESTS, **native})
    assert (
        project.write({"code/calc/__init__.py": BROKEN_CALC}).judge("tests_pass", tests=PYTEST).status
        == status
    )


def worktree_of(project):
    project.git("worktree", "add", "-q", "-b", "side", "../side")
    return Project(project.root.parent / "side")


def test_a_worktree_uses_the_main_checkouts_environment_on_its_own_source(project):
    project.commit({".gitignore": ".venv\n", "code/calc.py": BROKEN_CALC})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    packages = next(project.root.glob(".venv/lib/*/site-packages"))
    Project(packages).write({"helper.py": "", "calc.pth": str(project.root / "code")})
    side = worktree_of(project).write({"code/calc.py": CALC})
    command = "command_succeeds(\"python -c 'import helper, calc; assert calc.add(2, 3) == 5'\")"
    assert side.judge(command).status == "satisfied"


@needs_program("node")
@pytest.mark.parametrize("linked", [False, True])
def test_a_worktree_uses_the_main_checkouts_packages_on_its_own_source(project, linked):
    project.write(
        {
            "package.json": '{"scripts": {"test": "node --test test/"}}',
            "test/a.test.js": NODE_TEST.format("own"),
        }
    )
    project.commit(
        {
            ".gitignore": "node_modules\n",
            "own/package.json": '{"name": "own"}',
            "own/index.js": "exports.sum = 3;",
        }
    )
    (project.write({"node_modules/one/index.js": "exports.one = 1;"}).root / "node_modules/own").symlink_to(
        "../own"
    )
    side = worktree_of(project).write({"own/index.js": 'exports.sum = 1 + require("one").one;'})
    if linked:
        (side.root / "node_modules").symlink_to(project.root / "node_modules")
    assert side.judge("tests_pass", tests={"command": "node --test test/"}).status == "satisfied"


def test_a_failure_for_want_of_what_could_not_be_copied_shows_nothing(project, monkeypatch):
    monkeypatch.setenv("VFY_ISOLATION", "copies")
    monkeypatch.setattr("vfy.workspace.carrying.COPIED_BYTES", 0)
    monkeypatch.setattr("vfy.workspace.carrying.KEPT_DATA_BYTES", 0)
    project.commit({".gitignore": "data\n", "calc.py": CALC, "test_calc.py": CALC_TESTS})
    project.write(
        {"data/rates": "20", "test_new.py": "def test_rate():\n    assert open('data/rates').read()\n"}
    )
    with open_workspace(project.root) as workspace:
        context = Context(workspace, Contract.from_dict({}), (), NoCache())
        run = run_tests(context, all_suites(context)[0], only=["test_new.py"])
    assert (run.failures, run.ours, "need data, which is too large" in run.problem[0]) == ([], True, True)
