"""A check that reuses results must say what a whole run says."""

import json
import random

import pytest
from support import ONLY_TESTS_PASS, needs_program, with_node_runners

from vfy.contract.contract import Contract
from vfy.evidence.probe import Context
from vfy.evidence.tests.runs import work_runs
from vfy.evidence.tests.suites import all_suites
from vfy.evidence.trials import run_tests
from vfy.store.cache import FileCache, NoCache
from vfy.toolchains.reuse import go
from vfy.toolchains.runners.programs import programs_of
from vfy.workspace.workspace import open_workspace

UNITTEST, PYTEST = "python -m unittest", "python -m pytest -p no:cacheprovider"
SHOP = """\
import functools

RATE = 2
SEEN = {}


def double(n):
    return n * RATE


def triple(n):
    return n * 3


def base():
    return 10


@functools.lru_cache
def limit():
    return base()


def unused():
    return 0


def numbers():
    yield 1


def five():
    return 5


FIVE = five()
"""
SHOP_TESTS = """\
import inspect, os, subprocess, sys, unittest
import shop


class Shop(unittest.TestCase):
    def test_a_double(self):
        self.assertEqual(shop.double(2), 4)

    def test_b_triple(self):
        self.assertEqual(shop.triple(2), 6)

    def test_c_fills_the_cache(self):
        self.assertTrue(shop.limit())

    def test_d_uses_the_cache(self):
        self.assertEqual(shop.limit(), 10)

    def test_e_finds_nothing_left(self):
        self.assertEqual((shop.SEEN, shop.FIVE, os.environ.get("LEFT")), ({}, 5, None))

    def test_f_never_starts_the_generator(self):
        self.assertTrue(inspect.isgenerator(shop.numbers()))

    def test_g_reads_prose(self):
        with open("GUIDE.md") as file:
            self.assertIn("Guide", file.read())
"""
FILES = {"shop.py": SHOP, "test_shop.py": SHOP_TESTS, "README.md": "Shop\n", "GUIDE.md": "Guide\n"}


def run(project, command=UNITTEST, cache=FileCache):
    contract = Contract.from_dict({"tests": {"command": command}})
    with open_workspace(project.root) as workspace:
        context = Context(workspace, contract, (), cache())
        with context.cleanup:
            return work_runs(context, all_suites(context)[0])


def edit(project, path, old, new):
    text = (project.root / path).read_text()
    assert old in text
    (project.root / path).write_text(text.replace(old, new, 1))


def failed(runs):
    return [case.name.rpartition("::")[2] for case in runs.failures()]


def with_test(body):
    return {**FILES, "test_shop.py": f"{SHOP_TESTS}\n    def test_h(self):\n        {body}\n"}


def test_only_what_ran_or_read_the_edit_runs_again(project):
    run(project.commit(FILES))
    edit(project, "README.md", "Shop", "A shop")
    assert run(project).reused == 7
    edit(project, "shop.py", "return n * RATE", "twice = n * RATE\n    return twice")
    assert run(project).reused == 6
    # `triple` is now a line further down.
    edit(project, "shop.py", "n * 3", "3 * n")
    runs = run(project)
    assert runs.reused == 6
    assert runs.last.reach == run(project.write({"more.txt": ""})).last.reach
    edit(project, "GUIDE.md", "Guide", "The Guide")
    assert run(project).reused == 5  # The test that fills the cache runs first, as it would.


@pytest.mark.parametrize(
    ("path", "old", "new", "failing"),
    [
        ("shop.py", "RATE = 2", "RATE = 3", "test_a_double"),
        ("shop.py", "return 10", "return 11", "test_d_uses_the_cache"),
        ("shop.py", "return n * 3", "SEEN[n] = 1\n    return n * 3", "test_e_finds_nothing_left"),
        (
            "shop.py",
            "return n * 3",
            "__import__('os').environ['LEFT'] = '1'\n    return n * 3",
            "test_e_finds_nothing_left",
        ),
        ("shop.py", "return 5", "return 6", "test_e_finds_nothing_left"),
        ("shop.py", "yield 1", "return [1]", "test_f_never_starts_the_generator"),
        ("shop.py", "return 0", "nonlocal nothing", "(collection)"),
        ("GUIDE.md", "Guide", "Manual", "test_g_reads_prose"),
    ],
)
def test_an_edit_fails_a_test_that_never_entered_it(project, path, old, new, failing):
    run(project.commit(FILES))
    edit(project, path, old, new)
    assert failed(run(project)) == [failing]


@pytest.mark.parametrize(
    "body",
    [
        "self.assertIn('return 0', inspect.getsource(shop.unused))",
        f"self.assertEqual(os.path.getsize('shop.py'), {len(SHOP)})",
        f"self.assertIn({len(SHOP)}, [each.stat().st_size for each in os.scandir()])",
        "subprocess.run([sys.executable, '-c', 'import shop; exit(shop.unused())'], check=True)",
        "with __import__('multiprocessing').get_context('spawn').Pool(1) as p: assert not p.apply(shop.unused)",
        "sys.setprofile(None); self.assertEqual(shop.unused(), 0)",
    ],
)
def test_a_test_depends_on_code_that_it_was_not_seen_to_enter(project, body):
    run(project.commit(with_test(body)))
    edit(project, "shop.py", "return 0", "return 100")
    assert failed(run(project)) == ["test_h"]


def test_a_thread_that_has_ended_leaves_results_fit_for_reuse(project):
    tests = """
        import gc, threading, lib
        def test_a():
            (thread := threading.Thread(target=lib.a)).start(); thread.join()
        def test_b():
            gc.collect(); lib.b()
    """
    source = "def a():\n    return 1\ndef b():\n    return 2\n"
    run(project.commit({"lib.py": source, "test_lib.py": tests}), PYTEST)
    edit(project, "lib.py", "return 2", "return 3")
    assert run(project, PYTEST).reused == 1
    edit(project, "lib.py", "return 3", "return 1 / 0")
    assert [case.name for case in run(project, PYTEST).failures()] == ["test_b"]


def test_doctests_are_selected_like_other_tests(project):
    loader = "\n\ndef load_tests(loader, tests, _):\n    tests.addTests(__import__('doctest').DocTestSuite(shop))\n    return tests\n"
    shop = SHOP.replace("    return 0", '    """\n    >>> unused()\n    0\n    """\n    return 0')
    run(project.commit({**FILES, "shop.py": shop, "test_shop.py": SHOP_TESTS + loader}))
    edit(project, "shop.py", "n * 3", "3 * n")
    assert run(project).reused == 7
    edit(project, "shop.py", "return 0", "return 1")
    assert failed(run(project)) == ["shop.unused"]


def test_a_new_document_runs_only_the_tests_that_could_find_it(project):
    run(
        project.commit(
            with_test("self.assertFalse([f for _, _, fs in os.walk('.') for f in fs if '!' in f])")
        )
    )
    assert run(project.write({"START.md": "Start\n"})).reused == 6
    assert failed(run(project.write({"NOW!.md": ""}))) == ["test_h"]


@pytest.mark.parametrize(("options", "failing"), [("", []), (" --doctest-glob=*.rst", ["guide.rst"])])
def test_a_new_document_may_be_a_test(project, options, failing):
    run(project.commit({"test_one.py": "def test_one():\n    pass\n"}), PYTEST + options)
    runs = run(project.write({"guide.rst": ">>> 1\n2\n"}), PYTEST + options)
    assert (failed(runs), runs.reused) == (failing, 0 if failing else 1)


PYTEST_FILES = {
    "shop.py": SHOP,
    "conftest.py": """
        import pytest

        @pytest.fixture(scope="session")
        def basket():
            return []
        """,
    "helper.py": "def look(basket):\n    return len(basket)\n",
    "test_one.py": "from helper import look\n\n\ndef test_look(basket):\n    assert look(basket) == 0\n",
    "test_two.py": "import shop\n\n\ndef test_empty(basket):\n    assert basket == [] and shop.RATE == 2\n",
}


def test_an_edit_that_dirties_a_shared_fixture_fails_its_next_user(project):
    run(project.commit(PYTEST_FILES), PYTEST)
    edit(project, "helper.py", "return len(basket)", "return basket.append(1) or 0")
    assert failed(run(project, PYTEST)) == ["test_empty"]


def test_a_shared_fixture_counts_for_tests_that_do_not_name_it(project):
    fixture = (
        "import pytest, shop\n\n@pytest.fixture(scope='session')\ndef zero():\n    return shop.unused()\n"
    )
    tests = "import shop\n\ndef test_a():\n    shop.base()\n\ndef test_b(request):\n    assert not request.getfixturevalue('zero')\n"
    run(project.commit({"shop.py": SHOP, "conftest.py": fixture, "test_shop.py": tests}), PYTEST)
    edit(project, "shop.py", "return 0", "return 1")
    assert failed(run(project, PYTEST)) == ["test_b"]


@pytest.mark.parametrize(
    "fixture",
    ["return open('README.md').read()", "yield 'Usage'; assert 'Usage' in open('README.md').read()"],
)
def test_what_a_shared_fixture_reads_counts_for_every_test(project, fixture):
    tests = f"""
        import pytest

        @pytest.fixture(scope="session")
        def readme():
            {fixture}

        def test_title(readme):
            assert readme

        def test_usage(readme):
            assert "Usage" in readme

        def test_last():
            pass
        """
    run(project.commit({"README.md": "Shop. Usage", "test_readme.py": tests}), PYTEST)
    assert run(project.write({"README.md": "Shop."}), PYTEST).last.exit_code == 1


def test_new_tests_run_with_their_file_unless_it_acts_on_import(project):
    run(project.commit(PYTEST_FILES), PYTEST)
    edit(project, "test_one.py", "def test_look", "def test_new():\n    assert look([1])\n\n\ndef test_look")
    project.write({"test_three.py": "import shop\n\n\ndef test_more():\n    assert shop.triple(1) == 3\n"})
    runs = run(project, PYTEST)
    assert (runs.not_reused, runs.reused, len(runs.cases())) == ("", 1, 4)
    edit(project, "test_three.py", "import shop\n", "import shop\nshop.RATE = 3\n")
    assert failed(run(project, PYTEST)) == ["test_empty"]


def test_the_report_says_how_many_results_were_reused(project):
    contract = {**ONLY_TESTS_PASS, "tests": {"command": UNITTEST}}
    project.commit(FILES).check(contract)
    edit(project, "shop.py", "n * RATE", "RATE * n")
    report = project.check(contract)
    assert report.measured["tests_reused"] == 6
    assert any("6 of the 7 test results" in note for note in report.assumptions.values())
    assert "tests_reused" not in project.check(contract, cache=False).measured
    edit(project, "shop.py", "SEEN = {}", "SEEN = dict()")
    reasons = project.check(contract).measured["tests_not_reused"]
    assert reasons == ["shop.py changed outside the bodies of its functions"]


def test_a_run_at_the_base_is_kept_across_edits_to_the_work(project):
    def at_base():
        with open_workspace(project.root) as workspace:
            context = Context(workspace, Contract.from_dict({"tests": {"command": PYTEST}}), (), FileCache())
            with context.cleanup:
                return run_tests(context, all_suites(context)[0], source_from="base", tests_from="base")

    project.commit(PYTEST_FILES).write({"shop.py": "RATE = 3\n"})
    first = at_base()
    project.write({"shop.py": "RATE = 4\n"})
    assert first.exit_code == 0
    assert at_base().seconds == first.seconds


MANUAL_TESTS = """\
import pytest


@pytest.fixture(scope="session")
def manual():
    with open("MANUAL.md") as file:
        return file.read()


def test_title(manual):
    assert "Manual" in manual


def test_usage(manual):
    assert "Usage" in manual
"""
WITH_A_FIXTURE = {**FILES, "MANUAL.md": "Manual. Usage\n", "test_manual.py": MANUAL_TESTS}
EDITS = [
    ("MANUAL.md", "Usage", "Usage, at length", "Use"),
    ("shop.py", "n * RATE", "RATE * n", "n * RATE + 1"),
    ("shop.py", "return n * 3", "m = n\n    return m * 3", "return SEEN.setdefault(n, n * 3)"),
    ("shop.py", "return 10", "return 5 + 5", "return 12"),
    ("shop.py", "return 0", "zero = 0\n    return zero", "return ("),
    ("shop.py", "RATE = 2", "RATE = 2  # Each.", "RATE = 4"),
    ("test_shop.py", "double(2), 4", "double(3), 6", "double(3), 7"),
    ("GUIDE.md", "Guide", "A Guide", "Notes"),
    ("README.md", "Shop", "The shop", ""),
]


def test_a_selective_check_never_disagrees_with_a_full_one(project):
    chance, chosen, reused, failures = random.Random(13), {}, 0, 0
    run(project.commit(WITH_A_FIXTURE), PYTEST)
    for _ in range(10):
        chosen = {each: text for each, text in chosen.items() if text != each[3]}
        each = chance.choice(EDITS)
        chosen[each] = chance.choice([text for text in each[1:] if text != chosen.get(each, each[1])])
        files = dict(WITH_A_FIXTURE)
        for (path, old, *_), text in chosen.items():
            files[path] = files[path].replace(old, text, 1)
        selective, full = run(project.write(files), PYTEST), run(project, PYTEST, NoCache)
        assert {c.id: c.status for c in selective.cases()} == {c.id: c.status for c in full.cases()}
        reused += 0 < selective.reused < 9
        failures += bool(full.failures())
    assert reused >= 3 and failures >= 3


def node_files(header, suffix):
    def test(imported, claim):
        if suffix == "mjs":
            return f"{header}\nimport * as m from './{imported}.mjs';\ntest('it', () => {{ if (!({claim})) throw Error(); }});\n"
        return f"{header}\nconst m = require('./' + '{imported}');\ntest('it', () => {{ if (!({claim})) throw Error(); }});\n"

    export = "export const " if suffix == "mjs" else "exports."
    reading = f"fs.readFileSync('text.{suffix}', 'utf8').includes('abc')"
    return {
        "package.json": "{}",
        "README.md": "Shop\n",
        f"rate.{suffix}": f"{export}rate = 2;\n",
        f"text.{suffix}": f"{export}text = () => 'abc';\n",
        f"rate.test.{suffix}": test("rate", f"m.rate === 2 && {reading}"),
        f"text.test.{suffix}": test("text", "m.text().length === 3"),
    }


@pytest.mark.parametrize(
    ("command", "header", "suffix"),
    [
        ("node --test", "import test from 'node:test'; import fs from 'fs';", "mjs"),
        ("node --test", "const test = require('node:test'), fs = require('fs');", "js"),
        pytest.param("jest", "const fs = require('fs');", "js", marks=pytest.mark.slow),
        pytest.param(
            "vitest run", "import { test } from 'vitest'; import fs from 'fs';", "mjs", marks=pytest.mark.slow
        ),
    ],
)
def test_javascript_is_reused_by_file(project, command, header, suffix):
    if not command.startswith("node"):
        with_node_runners(project)
    run(project.commit(node_files(header, suffix)), command)
    edit(project, "README.md", "Shop", "A shop")
    assert run(project.write({"GUIDE.md": "Guide\n"}), command).reused == 2
    edit(project, f"rate.{suffix}", "2", "1 + 1")
    runs = run(project, command)
    assert (runs.not_reused, runs.reused, len(runs.cases())) == ("", 1, 2)
    edit(project, f"text.{suffix}", "abc", "xyz")
    assert [case.path for case in run(project, command).failures()] == [f"rate.test.{suffix}"]


@pytest.mark.slow
def test_a_type_check_before_the_tests_runs_whole_beside_those_selected(project):
    with_node_runners(project)
    options = {"checkJs": True, "allowJs": True, "types": [], "lib": ["es5"], "skipLibCheck": True}
    files = node_files("const test = require('node:test'), fs = require('fs');", "js")
    files["tsconfig.json"] = json.dumps({"compilerOptions": options, "files": ["rate.js"]})
    command = "tsc --noEmit && node --test"
    run(project.commit(files), command)
    edit(project, "rate.js", "2", "1 + 1")
    assert run(project, command).reused == 1
    edit(project, "rate.js", "1 + 1", "'2' * 1")  # The same value, of the wrong type.
    assert run(project, command).last.exit_code


def go_package(name, value, imports="", claim=""):
    head = f'package {name}\n\nimport "testing"\n{imports}\n'
    test = f"func Test{name.title()}(t *testing.T) {{\n\tif Value() != {value} {claim} {{\n\t\tt.Fail()\n\t}}\n}}\n"
    return {
        f"{name}/{name}.go": f"package {name}\n\nfunc Value() int {{ return {value} }}\n",
        f"{name}/{name}_test.go": head + test,
    }


GO_FILES = {
    "go.mod": "module example.com/shop\n\ngo 1.19\n",
    **go_package("one", 1),
    **go_package("two", 2, 'import "example.com/shop/one"', "|| one.Value() > 1"),
    **go_package("three", 3),
}


def go_digests(project):
    with open_workspace(project.root) as workspace:
        command = programs_of("go test ./...")
        return go.digests_of_packages(command, project.root, "", workspace.work, lambda _: "\ngo1.19")


def test_a_go_package_depends_on_what_it_imports_but_not_on_their_tests(project):
    before = go_digests(project.commit(GO_FILES))
    edit(project, "one/one_test.go", "t.Fail()", "t.FailNow()")
    assert [name for name, each in go_digests(project).items() if each != before[name]] == ["one"]
    edit(project, "one/one.go", "return 1", "return 0")
    assert [name for name, each in go_digests(project).items() if each == before[name]] == ["three"]


@pytest.mark.parametrize(
    ("code", "is_kept"),
    [
        ('import (\n\t"fmt" // (to print)\n\t"os"\n)\nfunc f() { fmt.Fprint(os.Stderr) }', True),
        ('import "os"\nvar f = os.ReadFile', False),
        ('import system "os"\nvar f = system.Open', False),
        ('import . "os"\nvar f = Open', False),
        ('import (\n\t"fmt" // )\n\t"net"\n)', False),
        ('import "example.org/other"', False),
        ('import "C"', False),
    ],
)
def test_a_go_package_that_could_reach_outside_always_runs_as_do_its_users(project, code, is_kept):
    digests = go_digests(project.write({**GO_FILES, "one/more.go": f"package one\n{code}\n"}))
    assert {name: bool(each) for name, each in digests.items()} == {
        "one": is_kept,
        "two": is_kept,
        "three": True,
    }


@pytest.mark.slow
@needs_program("go")
def test_go_is_reused_by_package(project):
    run(project.commit(GO_FILES), "go test ./...")
    assert run(project.write({"README.md": "Shop\n"}), "go test ./...").reused == 3
    edit(project, "one/one.go", "return 1", "return 2 - 1")
    runs = run(project, "go test ./...")
    assert (runs.reused, len(runs.cases())) == (1, 3)
    assert failed(run(project.write(go_package("one", 5)), "go test ./...")) == ["TestTwo"]
