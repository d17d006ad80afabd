import json
import os
from pathlib import Path

import pytest

from vfy.agent_programs.commands import ways_to_run
from vfy.agent_programs.executor import Executor
from vfy.agent_programs.messages import readable
from vfy.agent_programs.presets import PRESETS, Rights
from vfy.agents.driver import drive, session_for
from vfy.agents.prompts import DISPUTE_OFFER, dispute_in
from vfy.errors import VfyError
from vfy.session.managed import ManagedSession
from vfy.workspace.process import Finished

CONTRACT = "guards: []\nconstraints: ['file_exists(\"a\")']\ntests: {command: make test}\n"


def start(project, agent, **terms):
    terms = {"task": "Write a", "base": None, "contract": None, **terms}
    return session_for(Executor(agent), project.root, None, **terms)


@pytest.mark.parametrize(
    ("command", "ways"),
    [
        ("go test ./...", ["go test"]),
        ("npm run build && npx vitest run", ["npm run build", "npx vitest"]),
        ("node --test", ["node --test"]),
        ("python tests/runtests.py -v 2", ["python tests/runtests.py"]),
        (
            "/v/bin/python -m pytest -x",
            ["/v/bin/python -m pytest", "python -m pytest", "python3 -m pytest", "pytest"],
        ),
        ("run),Bash(rm", []),
    ],
)
def test_an_agent_may_run_the_test_command_with_arguments_of_its_own(command, ways):
    assert ways_to_run(command) == ways


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "copilot", "opencode"])
def test_a_preset_passes_on_its_rights(name):
    launch = PRESETS[name].launch("Go", Rights(("make test",), (Path("/base"),), True, 2), Path("/notes"))
    everything = " ".join((*launch.words, *launch.variables.values()))
    assert "/base" in everything
    assert "make" in everything or "workspace-write" in everything


@pytest.mark.parametrize(
    ("name", "output", "cost", "failed"),
    [
        ("claude", 'noise\n{"result": "\\"total_cost_usd\\":9", "total_cost_usd":0.25}', 0.25, False),
        ("opencode", '{"cost":0.5}\n{"type":"error"}\n{"cost":1}', 1.5, True),
        ("aider", "litellm.AuthenticationError: refused", None, True),
        ("my-agent", '"total_cost_usd":1', None, False),
    ],
)
def test_cost_and_failure_are_read_from_the_output(name, output, cost, failed):
    finished = Finished(0, False, output, False, 1)
    assert (Executor(name).cost(finished), Executor(name).failed(finished)) == (cost, failed)


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ('{"duration_ms":3,"result":"Done.\\nSee \\"a\\".","usage":{}}', ["Done.", 'See "a".']),
        ('  "response": "Fixed.",', ["Fixed."]),
        ('{"type":"turn.started"}', []),
        ("  },", []),
        ("Error: not signed in", ["Error: not signed in"]),
    ],
)
def test_a_person_is_shown_what_the_agent_said_and_not_its_accounts(line, shown):
    assert readable(line) == shown


def test_a_driven_preset_is_allowed_the_projects_tests(project, tmp_path, monkeypatch):
    (tmp_path / "claude").write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/words; touch a\n')
    (tmp_path / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    session = start(project.commit({"vfy.yaml": CONTRACT}), "claude")
    assert drive(session, Executor("claude"), watch=False).submission.exit_code == 0
    assert "Run the tests with `make test`" in (tmp_path / "words").read_text()
    assert "--allowedTools=Bash(make test:*)" in (tmp_path / "words").read_text()


@pytest.mark.parametrize(
    ("agent", "attempts"), [("echo no key; exit 55", 0), ("[ -e b ] && echo no key && exit 55; touch b", 2)]
)
def test_an_agent_that_cannot_start_stops_the_run_and_the_session_resumes(project, agent, attempts):
    session = start(project.commit({"vfy.yaml": CONTRACT}), "true")
    with pytest.raises(VfyError, match=r"exit status 55\) without changing anything, saying:\nno key"):
        drive(session, Executor(agent), watch=False)
    assert session.status().attempt_count == attempts
    assert drive(start(project, "true"), Executor("touch a"), watch=False).submission.exit_code == 0


def test_a_task_that_is_not_shown_ends_the_run_after_one_request(project, tmp_path):
    session = start(project.commit({"vfy.yaml": "guards: [no_secrets]"}), "true")
    submission = drive(session, Executor(f"touch a; echo >> {tmp_path}/turns"), watch=False).submission
    assert (submission.exit_code, submission.ending, (tmp_path / "turns").read_text()) == (
        3,
        "not_shown",
        "\n\n",
    )


def test_an_agent_that_ignores_a_persons_rejection_does_not_run_for_ever(project):
    session = start(project.commit({"vfy.yaml": f"max_attempts: 1\n{CONTRACT}"}), "true")
    drive(session, Executor("touch a"), watch=False)
    session.review("ada", "Wrong name").reject()
    assert drive(session, Executor("grep -q 'Wrong name'"), watch=False).submission.exit_code == 4


def test_a_resumed_run_cannot_change_the_persons_terms(project):
    project.commit({"vfy.yaml": CONTRACT})
    terms = {"allow": ["a.py"], "kind": "docs", "contract": project.root / "vfy.yaml"}
    assert start(project, "true", **terms).id == start(project, "true", **terms).id
    for other in ({"kind": "any"}, {"allow": ["*"]}, {"examiner": "true"}):
        with pytest.raises(VfyError, match="another"):
            start(project, "true", **other)
    assert ManagedSession.all()[0].state().asked.kind == "docs"


def test_a_dispute_is_read_from_the_answer():
    assert dispute_in(DISPUTE_OFFER) is None
    assert dispute_in("VFY_DISPUTE: t.py::test_a: it is not asked") == ("t.py::test_a", "it is not asked")
    assert dispute_in(json.dumps({"result": "VFY_DISPUTE: `a.js::adds two` no\n"})) == (
        "a.js::adds two",
        "no",
    )
