"""`vfy run`"""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from vfy.cli.model_options import chosen_models, model_options
from vfy.cli.output import output_options
from vfy.cli.parameters import FILE, FOLDER, SECONDS, sandbox_option, session_option
from vfy.cli.sessions import judge_options, show_submission
from vfy.cli.task_options import task_options, task_text
from vfy.render import formats
from vfy.render.common import printable


@click.command()
@click.argument("task_argument", metavar="[TASK]", required=False)
@click.option(
    "--agent",
    required=True,
    metavar="COMMAND",
    help="claude, codex, gemini, copilot, opencode, cursor, aider, or a shell command.",
)
@click.option(
    "--agent-arg", "agent_args", multiple=True, metavar="WORD", help="Add a word to the agent's command."
)
@task_options
@click.option("--dir", "directory", type=FOLDER, metavar="DIR", help="The project's folder.")
@click.option("--base", metavar="REV", help="Judge the work since this commit, not since now.")
@click.option("--contract", type=FILE, help="Freeze this contract, not vfy.yaml.")
@click.option(
    "--timeout",
    type=SECONDS,
    default=3600,
    show_default=True,
    metavar="SECONDS",
    help="For each of the agent's turns.",
)
@click.option("--no-watch", is_flag=True, help="Do not verify checkpoints while the agent works.")
@click.option("--quiet", is_flag=True, help="Do not show the agent's output.")
@model_options
@session_option
@sandbox_option
@output_options(*formats())
def command(
    task_argument: str | None,
    agent: str,
    agent_args: tuple[str, ...],
    task: str,
    task_file: Path | None,
    kind: str | None,
    examiner: str | None,
    allow: tuple[str, ...],
    directory: Path | None,
    base: str | None,
    contract: Path | None,
    timeout: float,
    no_watch: bool,
    quiet: bool,
    session_id: str | None,
    sandbox: bool,
    output_format: str,
    output: Path | None,
    **choice: Any,
) -> int:
    """Drive an agent until the work is SATISFIED or needs a person. An open session is resumed."""
    from vfy.agent_programs.executor import Executor
    from vfy.agents.driver import drive, session_for
    from vfy.agents.tiers.oversight import Overseer, RunCache

    if sum(map(bool, (task_argument, task, task_file))) > 1:
        raise click.UsageError("Give the task once: as TASK, --task or --task-file.")
    asked = task_text(task_argument or task, task_file).strip()
    executor = Executor(agent, agent_args, timeout, None if quiet else partial(_relay, agent))
    session = session_for(
        executor,
        directory,
        session_id,
        task=asked,
        base=base,
        contract=contract,
        kind=kind,
        examiner=examiner,
        allow=allow,
    )
    options = judge_options(output_format, sandbox=sandbox)
    favourite = session.contract.file.review.verification_model
    models = chosen_models(session.directory, **choice, favourite=favourite, cache=RunCache())
    tiers = Overseer(models, _tell)
    try:
        outcome = drive(
            session, executor, watch=not no_watch, overseer=tiers, say=_tell, prepare=tiers.prepare, **options
        )
    except KeyboardInterrupt:
        _say(f"\nvfy: stopped; the same command resumes session {session.id}")
        raise
    return show_submission(outcome.submission, output_format, output, **outcome.result)


def _relay(agent: str, line: str) -> None:
    from vfy.agent_programs.messages import readable
    from vfy.agent_programs.presets import PRESETS

    for part in readable(line) if agent in PRESETS else [line]:
        _say(f"  │ {part[:500]}")


def _tell(text: str) -> None:
    _say(f"vfy: {text}")


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)
