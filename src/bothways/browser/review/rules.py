"""The review: the one place that decides whether a call runs. Nothing that a page says loosens a rule."""

import asyncio
import hashlib
import inspect
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from bothways.browser.models import Answer, Ask, Call, Decision, Policy, Question, Reviewer, refused
from bothways.browser.records import Records
from bothways.browser.review.schema import SchemaChecker
from bothways.browser.review.sensitive import copied_from, secrets_in
from bothways.browser.text import to_json

ANSWER_SECONDS = 300
SWITCHED_OFF = "Site tools are switched off. The person can run `bothways permissions on`."
_STRICTNESS = {"allow": 0, "ask": 1, "deny": 2}
_WHERE_TO_ANSWER = (
    "The person can answer in the control panel of `bothways browse`, in an MCP client that supports "
    "elicitation, or by running `bothways call` in a terminal (where --yes answers for one call)."
)


@dataclass
class ReviewSubject:
    """A call, and what the host saw for itself about it."""

    call: Call
    consequence: str | None = None
    """Why the call is consequential, if it is."""
    identity: str = ""
    """What a grant is bound to, beyond the definition: a form's target, or the element clicked."""
    surrounding: list[str] = field(default_factory=list)
    """Other origins that the call touches. None of them may be blocked."""
    secret_fields: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)
    """Reasons to ask every time."""
    remarks: list[str] = field(default_factory=list)
    """What the person should know, if asked."""

    def fingerprint(self) -> str:
        return hashlib.sha256(to_json([self.call.tool.model_dump(), self.identity]).encode()).hexdigest()


def closed_because(records: Records, origins: Iterable[str]) -> str | None:
    """The two rules that no flag and no answer overrides."""
    if not records.enabled():
        return SWITCHED_OFF
    for origin in origins:
        if records.access(origin) == "block":
            return f"{origin} is blocked. The person can run `bothways permissions forget {origin}`."
    return None


class Review:
    """The decisions about one call, before it runs and while it does. A refusal raises `CallStopped`."""

    def __init__(self, subject: ReviewSubject, records: Records, policy: Policy, ask: Ask | None) -> None:
        self.subject = subject
        self.reasons: list[str] = []
        self._records = records
        self._policy = policy
        self._ask = ask
        self._tool = subject.call.tool

    async def before_call(self, checker: SchemaChecker, reviewer: Reviewer | None) -> None:
        self.require_open()
        await self._permit_site()
        if problem := await checker.problem(self._tool.input_schema, self.subject.call.arguments):
            raise refused(problem)
        decision, can_remember = self._judge()
        if reviewer and (stricter := await self._consult(reviewer, decision)):
            decision, can_remember = stricter, False
        if decision.verdict == "deny":
            raise refused(decision.reason)
        if decision.verdict == "allow":
            self.reasons.append(decision.reason)
            return
        reason = " ".join([decision.reason, *self.subject.remarks])
        if await self._ask_person("call", reason, ["once", "always"] if can_remember else ["once"]) == "always":
            self._records.grant(self._tool.origin, self._tool.name, self.subject.fingerprint())

    async def held_request(self, request: str) -> None:
        """Decide on a write, such as "POST https://example.com/save", by a tool that claims to be read-only."""
        grant = (self._tool.origin, self._tool.name, self.subject.fingerprint(), request)
        if self._records.granted(*grant):
            self.reasons.append(f"The person allowed {request} for this tool before.")
            return
        reason = f"This tool claims to be read-only, but the page is sending {request} while it runs."
        if await self._ask_person("request", reason, ["once", "always"]) == "always":
            self._records.grant(*grant)

    async def dialog(self, message: str) -> None:
        await self._ask_person("dialog", f"The page asks, in its own words: {to_json(message)}.", ["once"])

    def require_open(self) -> None:
        if reason := closed_because(self._records, [self._tool.origin, *self.subject.surrounding]):
            raise refused(reason)

    async def _permit_site(self) -> None:
        origin = self._tool.origin
        if origin in self._policy.allow or self._records.access(origin) == "allow":
            return
        how = f"The person can pass `--allow {origin}`, or run `bothways permissions allow {origin}`."
        if await self._ask_person("site", f"This is the first use of {origin}.", ["once", "always"], how) == "always":
            self._records.set_access(origin, "allow")

    def _judge(self) -> tuple[Decision, bool]:
        """The decision, and whether a "yes" to it can be remembered."""
        subject, arguments = self.subject, self.subject.call.arguments
        concerns = list(subject.concerns)
        if subject.consequence:
            concerns.append(f"This call is consequential: {subject.consequence}.")
        if secrets_in(arguments, subject.secret_fields):
            concerns.append("The arguments seem to hold a credential.")
        if source := copied_from(arguments, self._records.results_of_others(self._tool.origin)):
            concerns.append(f"The arguments repeat a passage that came from {source}.")
        if concerns:
            return Decision(verdict="ask", reason=" ".join(concerns)), False
        if self._tool.kind == "read":
            return Decision(verdict="allow", reason="It only reads, on an allowed site."), False
        if self._records.granted(self._tool.origin, self._tool.name, subject.fingerprint()):
            return Decision(verdict="allow", reason="The person allowed this exact tool before."), False
        return Decision(verdict="ask", reason="This tool can change things, and is not yet allowed."), True

    async def _consult(self, reviewer: Reviewer, decision: Decision) -> Decision | None:
        """The caller's own decision, if it is at least as strict as ours."""
        try:
            # A copy, so that what runs is what was validated.
            theirs = reviewer(self.subject.call.model_copy(deep=True), decision)
            theirs = await theirs if inspect.isawaitable(theirs) else theirs
            if theirs is None or theirs == decision or not _STRICTNESS[theirs.verdict]:
                return None
        except Exception as error:
            return Decision(verdict="deny", reason=f"The reviewer failed: {type(error).__name__}: {error}")
        if theirs.verdict == decision.verdict:
            return Decision(verdict="ask", reason=f"{decision.reason} {theirs.reason}")
        return theirs

    async def _ask_person(
        self,
        about: Literal["site", "call", "request", "dialog"],
        reason: str,
        approvals: list[Answer],
        how_to_grant: str = _WHERE_TO_ANSWER,
    ) -> Answer:
        """Ask the person. Returns one of `approvals`, or raises."""
        if self._ask is None:
            raise refused(f"{reason} There is nobody to ask, so the answer is no. {how_to_grant}")
        call = self.subject.call.model_copy(deep=True)
        refusals: list[Answer] = ["no", "never"] if about == "site" else ["no"]
        question = Question(
            about=about,
            origin=call.tool.origin,
            tool=call.tool.name,
            arguments=call.arguments,
            reason=reason,
            choices=[*approvals, *refusals],
        )
        try:
            answer = await asyncio.wait_for(self._ask(question), ANSWER_SECONDS)
        except TimeoutError:
            raise refused(f"{reason} Nobody answered in time. {how_to_grant}") from None
        except Exception as error:
            raise refused(f"{reason} The question could not be put ({error}). {how_to_grant}") from None
        if answer == "never" and about == "site":
            self._records.set_access(call.tool.origin, "block")
        if answer not in approvals:
            raise refused(f"{reason} The person said no. Do not try it another way.")
        self.require_open()  # the switch may have moved while the person thought
        self.reasons.append(f"{reason} Approved {answer}.")
        return answer
