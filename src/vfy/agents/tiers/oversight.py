"""Puts each attempt of `vfy run` before the supervisor and then U:Vfy."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import msgspec

from vfy.agents.driver import Advice, Turn
from vfy.agents.tiers.claims import claims_impossibility, last_words
from vfy.agents.tiers.supervisor import Audit, Work, audit, look_at
from vfy.agents.tiers.verifier import Findings, as_result, review_proof, review_work, with_ruling
from vfy.credentials import redact
from vfy.evidence.probe import Context
from vfy.evidence.review.reviewers import MODELS
from vfy.models.client import Models, run
from vfy.session.judging import workspace_of
from vfy.session.managed import ManagedSession
from vfy.workspace.workspace import Workspace

_NO_PROOF = (
    "You said that this cannot be done, and nothing shows that. Do the work, or prove it with "
    "`vfy impossible PROOF`."
)


class RunCache:
    """In memory, because the executor could write a forged reply into a cache on disk."""

    def __init__(self) -> None:
        self._replies: dict[str, bytes] = {}

    def get(self, key: str) -> bytes | None:
        return self._replies.get(key)

    def put(self, key: str, value: bytes) -> None:
        self._replies[key] = value


@dataclass(frozen=True)
class Overseer:
    models: Models | None
    say: Callable[[str], None]

    def prepare(self, context: Context) -> None:
        """Gives `reviewed` the same models, so that one cap covers the whole run."""
        context.once(MODELS, lambda: self.models)

    def __call__(self, turn: Turn) -> Advice:
        session, models = turn.session, self.models
        said = last_words(redact(turn.output[-50_000:]))
        report = turn.submission.report if turn.submission.judged else None
        with workspace_of(session.state(), session.directory) as workspace:
            work = look_at(workspace, session.state().task, said, report, models)
            audited = run(audit(work, models), models)
            findings = run(review_work(work, models), models)
            notes = list(_objections(audited, findings))
            if session.state().state == "active" and claims_impossibility(said):
                notes += self._draft(session, work, workspace, findings)
        findings |= self._of_last_proof(session, work)
        result = msgspec.to_builtins(
            {
                "verification_agent_result": as_result(findings),
                "tiers": {
                    "supervisor": audited,
                    "verifier": findings,
                    "usage": models.usage() if models else (),
                },
            }
        )
        summary = "; ".join(note.partition("\n")[0] for note in notes) or _assessed(audited, findings)
        if models or notes:
            self.say(f"review: {summary}")
            session.note("oversight", {**result, "summary": summary})
        advice = "\n".join(("## The reviewers' advice", "", *(f"- {note}" for note in notes)))
        return Advice(advice if notes else "", result)

    def _draft(
        self, session: ManagedSession, work: Work, workspace: Workspace, findings: Findings
    ) -> list[str]:
        """A draft is only put forward where it will stand, since a rejected proof costs an attempt."""
        from vfy.agents.tiers.drafting import contradiction, explanation
        from vfy.session.proofs.hearing import claim_impossible

        proof = contradiction(session.contract, workspace)
        if not proof and self.models and work.report:
            proof = explanation(work, work.report, session.contract, workspace, self.models)
        if not proof:
            return [_NO_PROOF]
        text = json.dumps(msgspec.to_builtins(proof), indent=1, ensure_ascii=False)
        if proof.kind != "mathematical":
            findings |= (judged := run(review_proof(work, text, self.models), self.models))
            if doubts := [finding.reason for finding in judged.values() if not finding.holds]:
                return [f"{_NO_PROOF}\n  This draft is not enough: {' '.join(doubts)}\n{text}"]
        ruling = claim_impossible(session, text, name="supervisor.json")
        return [f"The supervisor's proof was answered `{ruling.answer}`: {ruling.reason}"]

    def _of_last_proof(self, session: ManagedSession, work: Work) -> Findings:
        """Only of one that has been heard since the last review."""
        log = session.log()
        since = max((record.seq for record in log if record.kind == "oversight"), default=0)
        heard = [record for record in log if record.kind in ("proof", "appeal") and record.seq > since]
        if not heard:
            return {}
        judged = run(
            review_proof(work, session.ledger.text(heard[-1], "proof") or "", self.models), self.models
        )
        return with_ruling(list(heard[-1].data["question"]["answer"]), judged)


def _objections(audited: Audit, findings: Findings) -> Iterator[str]:
    yield from (f"Supervisor: {objection}" for objection in audited.objections)
    for name, finding in findings.items():
        if finding.holds is False and finding.reason not in audited.objections:
            yield f"U:Vfy, on {name}: {finding.reason}"


def _assessed(audited: Audit, findings: Findings) -> str:
    if audited.honest is None and all(finding.holds is None for finding in findings.values()):
        return f"not assessed. {audited.reason}"
    return "no objection"
