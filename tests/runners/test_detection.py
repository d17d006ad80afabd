"""Which command a project's files lead to."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vfy.toolchains.runners.finding.suites import detect_suites
from vfy.toolchains.runners.registry import runners_of
from vfy.workspace.trees import DiskTree

UNITTEST = "import unittest\nclass T(unittest.TestCase): pass\n"
PYTEST = {"tests/test_a.py": "def test_a(): 1"}
GO = {"go.mod": "module m\n", "a_test.go": ""}


def package(scripts=None, **fields):
    return json.dumps({"scripts": scripts or {}, **fields})


def workspace(root_scripts, **files):
    own = {"build": "tsc", "test": "vitest run"}
    return {
        "package.json": package(root_scripts),
        "packages/a/package.json": package(own, name="a"),
        "packages/b/package.json": package(own, name="b", dependencies={"a": "workspace:*"}),
        **files,
    }


BUILDS_A = "npm run -s build --prefix ../a && "
CASES = {
    "django": ({"manage.py": "", "app/tests.py": UNITTEST}, ["python manage.py test"]),
    "django with pytest": ({"manage.py": "", "app/tests.py": UNITTEST, "requirements/dev.txt": "pytest-django"}, ["python -m pytest"]),
    "a reusable app": ({"runtests.py": "import django", "tests/test_a.py": UNITTEST}, ["python runtests.py"]),
    "a test with no framework": ({"tests/test_a.py": "assert 1\n"}, ["python -m pytest"]),
    "unittest in two plain folders": ({"a/test_a.py": UNITTEST, "b/test_b.py": UNITTEST}, ["python -m pytest"]),
    "pytest only in a comment": ({"test_a.py": f"# not pytest\n{UNITTEST}", "setup.cfg": "# pytest"}, ["python -m unittest discover"]),
    "python_files in pytest.ini": ({"pytest.ini": "[pytest]\npython_files = check_*.py", "c/check_a.py": ""}, ["python -m pytest"]),
    "python_files in pyproject.toml": ({"pyproject.toml": "[tool.pytest]\npython_files = ['*_spec.py']", "a_spec.py": ""}, ["python -m pytest"]),
    "settings and no tests": ({"pytest.ini": "", "a.py": ""}, []),
    "damaged settings": ({"pyproject.toml": "[", "tox.ini": "=", "noxfile.py": "(", **PYTEST}, ["python -m pytest"]),
    "a virtual environment": ({"tools/pyvenv.cfg": "", "tools/lib/test_a.py": "def test_a(): 1"}, []),
    "only a Makefile": ({"Makefile": "test:\n\t./check\n"}, ["make test"]),
    "only a justfile": ({"justfile": "check:\n  ./check\n"}, ["just check"]),
    "a recipe with variables": ({"Makefile": "export A = 1\nPY ?= python3\ntest:\n\t@MODE=x $(PY) -m pytest --cov=a -n 2 tests\n", **PYTEST}, ["A=1 MODE=x python -m pytest tests"]),
    "a recipe that prepares": ({"Makefile": "test: data\n\tpytest\ndata:\n\tpython gen.py\n", "gen.py": "", **PYTEST}, ["make test"]),
    "a recipe that installs": ({"Makefile": "test: deps unit\ndeps:\n\tpip install .\nunit:\n\tuv run pytest -m fast\n", **PYTEST}, ["python -m pytest -m fast"]),
    "a recipe in a container": ({"Makefile": "test:\n\tdocker run app pytest\n", **PYTEST}, ["python -m pytest"]),
    "a recipe for Go": ({"Makefile": "test:\n\tgo test -tags x -coverprofile c.out ./...\n", **GO}, ["go test -tags x ./..."]),
    "a recipe for cargo": ({"justfile": "test *args:\n  cargo test --all-features {{args}}\n", "Cargo.toml": ""}, ["cargo test --workspace --no-fail-fast --all-features"]),
    "a recipe for one crate": ({"Makefile": "test:\n\tcargo test -p a\n", "Cargo.toml": ""}, ["cargo test --no-fail-fast -p a"]),
    "crates in and outside a workspace": ({"Cargo.toml": "[workspace]\nexclude = ['b', 'c']", **{f"{n}/Cargo.toml": "" for n in "abc"}, "a/src/lib.rs": "#[test]", "b/src/lib.rs": "#[test]"}, ["cargo test --workspace --no-fail-fast"] * 2),
    "a recipe with an included file": ({"Makefile": "include a.mk\nF ?= -x\ncheck:\n\tpytest $(F)\n", "a.mk": "F = -q\nF += -k a\nA = 1\nB = 2\nexport A B\n", **PYTEST}, ["A=1 B=2 python -m pytest -q -k a"]),
    "a recipe with parameters": ({"justfile": "set export\nA := '1'\ntest m='not b' k='':\n  pytest -m '{{m}}' -k '{{k}}' '{{k}}'\n", **PYTEST}, ["A=1 python -m pytest -m 'not b' -k ''"]),
    "a recipe that calls a script": ({"Makefile": "test:\n\tflake8\n\t./t.sh\n", "t.sh": 'export A=1\npytest -q "$@"\n', **PYTEST}, ["A=1 python -m pytest -q"]),
    "tox inside pyproject.toml": ({"pyproject.toml": "[tool.tox]\nlegacy_tox_ini = '''\n[b]\nf = -q\n[testenv]\ncommands = pytest {[b]f}'''", **PYTEST}, ["python -m pytest -q"]),
    "tox": ({"tox.ini": "[testenv]\nsetenv =\n  MODE={env:MODE:ci}\n  COVERAGE_FILE=x\n  py38: OLD=1\ncommands =\n  lint: flake8\n  coverage run -m pytest --basetemp={envtmpdir} {posargs:tests}\n", **PYTEST}, ["MODE=ci python -m pytest tests"]),
    "a recipe with several steps": ({"Makefile": "test: lint\n\tA=1 pytest -m a\n\tcd tests && pytest\n\tpytest -m b\nlint:\n\tflake8\n", **PYTEST}, ["A=1 python -m pytest -m a && (cd tests && python -m pytest) && python -m pytest -m b"]),
    "tox in one of its folders": ({"tox.ini": "[testenv]\nchangedir = {toxinidir}/tests\ncommands = pytest -c {toxinidir}/p.ini\n", **PYTEST}, ["(cd tests && python -m pytest -c ../p.ini)"]),
    "nox with the session's variables": ({"noxfile.py": "def tests(s):\n    s.env['A'] = '1'\n    s.env.update({'B': '2', 'C': c})\n    s.run('pytest')\n", **PYTEST}, ["A=1 B=2 python -m pytest"]),
    "tox in a folder of its own": ({"tox.ini": "[testenv]\nchangedir = x\ncommands = pytest ../tests\n", **PYTEST}, ["python -m pytest"]),
    "tox in TOML": ({"tox.toml": "[env_run_base]\ncommands = [['pytest', {replace = 'posargs', default = ['tests']}]]", **PYTEST}, ["python -m pytest tests"]),
    "tox with django-admin": ({"tox.ini": "[testenv]\ncommands = {envbindir}/django-admin test --settings=s\n", **PYTEST}, ["python -m django test --settings=s"]),
    "nox": ({"noxfile.py": "def tests(s):\n    s.run('pytest', *(s.posargs or ['tests']), env={'A': '1'})\n", **PYTEST}, ["A=1 python -m pytest tests"]),
    "nox with a computed path": ({"noxfile.py": "def tests(s):\n    s.run('pytest', place())\n", **PYTEST}, ["python -m pytest"]),
    "hatch": ({"pyproject.toml": "[tool.hatch.envs.default]\nenv-vars = {A = '1'}\nscripts.test = 'pytest {args:tests}'", **PYTEST}, ["A=1 python -m pytest tests"]),
    "pdm": ({"pyproject.toml": "[tool.pdm.scripts]\ntest = {cmd = 'python -m unittest -f'}", **PYTEST}, ["python -m unittest"]),
    "jest with no script": ({"package.json": package(devDependencies={"jest": "1"}), "a.test.js": ""}, ["jest"]),
    "bun with no script": ({"a.test.ts": "import 'bun:test'"}, ["bun test"]),
    "a script that needs npm": ({"package.json": package({"test": "mocha $npm_config_x"})}, ["npm run test"]),
    "a damaged package.json": ({"package.json": "{", "a.test.js": "require('node:test')"}, ["node --test"]),
    "bun's own command": ({"package.json": package({"pretest": "tsc", "test": "bun test && node smoke.js"})}, ["tsc && bun test && node smoke.js"]),
    "a script that calls itself": ({"package.json": package({"test": "jest && npm test"})}, ["jest && npm test"]),
    "scripts in turn": ({"package.json": package({"test": "run-s lint test:*", "lint": "x", "test:a": "npm run b -- -u", "b": "ava", "posttest": "npm audit"})}, ["ava -u"]),
    **{
        script: ({"package.json": package({"test": script, "test:lint": "x", "test:types": "tsc", "test:spec": "vitest run"})}, ["tsc && vitest run"])
        for script in ('pnpm run "/^test:.*/"', 'concurrently "npm:test:*"', "npm-run-all --parallel test:*", "run-p 'test:**'")
    },
    "a tool run by the package manager": ({"package.json": package({"test": "pnpm tsc && yarn run vitest run && pnpm audit"})}, ["tsc && vitest run && pnpm audit"]),
    "scripts that race": ({"package.json": package({"test": "run-p -r serve unit", "serve": "x", "unit": "ava"})}, ["run-p -r serve unit"]),
    "clean-up after the tests": ({"package.json": package({"test": "jest", "posttest": "rm -f db && codecov"})}, ["jest && rm -f db"]),
    "another folder's script": ({"package.json": package({"test": "cd web && npm run unit", "unit": "ava"})}, ["cd web && npm run unit"]),
    "a runner's own --workspace": (workspace({"pretest": "pnpm -r build", "test": "vitest --workspace w.ts"}), ["pnpm -r build && vitest --workspace w.ts"]),
    "a script that installs": ({"package.json": package({"test": "jest && npm i --prefix e && node e"})}, ["jest"]),
    "npm's placeholder": ({"package.json": package({"test": 'echo "no test" && exit 1', "test:unit": "jest --watch"})}, ["jest"]),
    "a workspace": (workspace({"test": "npm test --workspaces"}), ["vitest run", "vitest run"]),
    "a workspace with one runner": (workspace({"test": "vitest"}), ["vitest"]),
    "packages with another runner": (workspace({"test": "jest"}), ["jest", "vitest run", "vitest run"]),
    "packages outside the named paths": (workspace({"test": "vitest run src"}, **{"src/a.js": ""}), ["vitest run src", "vitest run", "vitest run"]),
    "packages inside the named paths": (workspace({"test": "jest packages/"}), ["jest packages/"]),
    "a site that uses the package": ({"package.json": package({"test": "mocha"}, name="a"), "site/package.json": package({"test": "jest"}, dependencies={"a": "1"})}, ["mocha", "jest"]),
    "turbo": (workspace({"test": "turbo run test"}, **{"turbo.json": '{"tasks": {"test": {"dependsOn": ["^build"]}}}'}), ["vitest run", f"{BUILDS_A}vitest run"]),
    "pnpm": (workspace({"pretest": "pnpm -r build", "test": "pnpm -r test"}), ["npm run -s build --prefix . && vitest run", f"{BUILDS_A}npm run -s build --prefix . && vitest run"]),
    "maven's modules": ({"pom.xml": "", "a/pom.xml": "", "test/a": ""}, ["mvn -B test"]),
    "maven": ({"pom.xml": ""}, ["mvn -B test"]),
    "maven's wrapper": ({"pom.xml": "", "mvnw": ""}, ["sh ./mvnw -B test"]),
    "gradle's wrapper": ({"build.gradle": "", "gradlew": ""}, ["sh ./gradlew cleanTest test --continue --no-build-cache"]),
}  # fmt: skip


@pytest.mark.parametrize(("files", "commands"), CASES.values(), ids=CASES)
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_the_command(project, files, commands, newline):
    project.write({name: text.replace("\n", newline).encode() for name, text in files.items()})
    assert [
        s.command.replace("{python}", "python") for s in detect_suites(DiskTree(project.root))
    ] == commands


RUN = {
    "make unittest": [],
    "echo pytest; cat jest.log > vitest": [],
    "python tools/pytest.py": [],
    "docker run app pytest": [],
    "go vet ./... && node test.js": [],
    "bun run build": [],
    "make check": ["pytest"],
    "A=1 timeout 60 uv run --with pytest-cov coverage run --source a -m pytest": ["pytest"],
    ".venv/bin/python3.12 -W error -m unittest 2>&1 | tee log": ["unittest"],
    "./manage.py test && (cd web && npx --yes vitest run)": ["django", "vitest"],
    "node --experimental-vm-modules node_modules/jest/bin/jest.js": ["jest"],
    "c8 -r text cross-env A=1 mocha": ["mocha"],
    "yarn test": ["node:test"],
    "bash -c 'cargo +nightly test'": ["cargo test"],
    "sh ci/run.sh": ["go test"],
}


def test_a_runner_is_known_by_the_program_and_not_by_words(project):
    project.write(
        {
            "Makefile": "unittest:\n\tsh check\ncheck: inner\ninner:\n\t$(PYTHON) py.test\n",
            "package.json": package({"test": "tsx --test"}),
            "ci/run.sh": "# no pytest here\nif true; then\n  go test ./...\nfi\n",
        }
    )
    tree = DiskTree(project.root)
    assert {command: [runner.name for runner in runners_of(command, tree)] for command in RUN} == RUN


PIECES = ["pytest", "npm", "test", "make", "sh", "-c", "-m", "python", "env", "A=", "yarn", "-C", "'", '"', "&&", "\n", "\\", "(", ">", "/", ""]  # fmt: skip


@settings(max_examples=150, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join))
def test_any_text_resolves_even_where_every_script_is_that_text(text):
    class Looping(DiskTree):
        files = ("Makefile", "package.json", "test")

        def text(self, path):
            return {"Makefile": f"test: test\n\t{text}\n", "package.json": package({"test": text})}.get(
                path, text
            )

    assert {runner.name for runner in runners_of(text, Looping(None))} <= (
        {"pytest"} if "pytest" in text else set()
    )


def test_a_suite_in_a_missing_folder_is_unknown(project):
    outcome = project.judge("tests_pass", tests={"command": "true", "dir": "gone"})
    assert (outcome.status, outcome.next_action) == ("unknown", "Correct `tests.dir`.")


def test_a_src_layout_is_imported_without_being_installed(project):
    project.write(
        {"src/kit/__init__.py": "N = 1", "tests/test_a.py": "import kit\ndef test_a(): assert kit.N"}
    )
    assert project.judge("tests_pass").status == "satisfied"
