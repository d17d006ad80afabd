"""An agent program, or any shell command, as the examiner."""

import os

from vfy.agent_programs.executor import Executor
from vfy.agent_programs.messages import last_message
from vfy.agent_programs.presets import Rights
from vfy.errors import InputError
from vfy.evidence.probe import Context
from vfy.examiner.copy import BASE_FOLDER, DIFF_FILE, Copy
from vfy.examiner.mailbox import serving
from vfy.examiner.paper import NOTES_FOLDER
from vfy.examiner.prompt import prompt_for_program
from vfy.examiner.secrecy import examiners_environment
from vfy.examiner.trying import Trials
from vfy.examiner.turn import Turn
from vfy.workspace import host
from vfy.workspace.process import Processes

_WORDS_KEPT = 1000


def examine_by_program(context: Context, copy: Copy, trials: Trials, command: str, seconds: float) -> Turn:
    own = context.workspace.new_folder("examiner")
    with serving(copy.root / NOTES_FOLDER / ".mail", own, trials) as run_exam:
        runner = host.quote(str(run_exam))
        budget = context.contract.file.examination.max_cost
        executor = Executor(
            command,
            timeout=seconds,
            rights=Rights(commands=(runner,), disposable=True, budget=budget),
            environment=examiners_environment(command, dict(os.environ)),
        )
        try:
            executor.require_installed(copy.root, "--examiner")
        except InputError as error:
            return Turn(problem=f"cannot start: {error}")
        variables = {
            **copy.workspace.variables,
            "VFY_EXAMINER": "1",
            "VFY_RUN_EXAM": str(run_exam),
            "VFY_DIFF_FILE": str(copy.root / DIFF_FILE),
            "VFY_BASE_FOLDER": str(copy.root / BASE_FOLDER),
        }
        prompt = prompt_for_program(context, copy, runner, seconds)
        # Not the check's own, which may be a sandbox with no way out to a model.
        finished = executor.run(prompt, own / "prompt.md", copy.root, variables, Processes())
    said, cost = last_message(finished.output).strip()[-_WORDS_KEPT:], executor.cost(finished)
    if finished.timed_out:
        return Turn(said, cost, f"did not finish in {seconds:.0f} s")
    if executor.failed(finished):
        return Turn(
            said, cost, f"ended in an error (status {finished.exit_code}): {said[-300:]}".rstrip(": ")
        )
    return Turn(said, cost)
