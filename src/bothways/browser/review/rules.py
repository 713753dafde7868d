"""The review: the one place that decides whether a call runs. Nothing that a page says loosens a rule."""

import hashlib
import inspect
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from bothways.browser.models import Answer, Ask, Call, Decision, Policy, Question, Reviewer, SiteTool, refused
from bothways.browser.records import Records
from bothways.browser.review.asking import WHERE_TO_ANSWER, wait_for_answer
from bothways.browser.review.model_reviewer import ReviewByModel
from bothways.browser.review.references import explain_ids
from bothways.browser.review.risk import UNREADABLE, judge_request
from bothways.browser.review.schema import SchemaChecker
from bothways.browser.review.sensitive import copied_from, redacted, secrets_in
from bothways.browser.text import to_json

SWITCHED_OFF = "Site tools are switched off. The person can run `bothways permissions on`."
_STRICTNESS = {"allow": 0, "ask": 1, "deny": 2}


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
    details: list[str] = field(default_factory=list)
    """More of that, but kept out of the history, since it may hold what is typed."""
    files: list[str] = field(default_factory=list)
    problem: str | None = None
    """Why the call cannot work. It may quote the page, so it is told only once the site is permitted."""
    granted_as: SiteTool | None = None
    """The definition that grants are bound to, where it differs. Stored grants depend on its exact spelling."""
    only_looks: bool = False
    """Whether this is one of the browser's actions that send nothing to the page. No model reviews those."""

    def fingerprint(self) -> str:
        tool = self.granted_as or self.call.tool
        return hashlib.sha256(to_json([tool.model_dump(), self.identity]).encode()).hexdigest()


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

    async def before_call(self, checker: SchemaChecker, reviewer: Reviewer | None, model: ReviewByModel | None) -> None:
        subject = self.subject
        self.require_open()
        await self._permit_site()
        if problem := subject.problem or await checker.problem(self._tool.input_schema, subject.call.arguments):
            raise refused(problem)
        decision, can_remember = self._judge()
        if reviewer and (stricter := await self._consult(reviewer, decision)):
            decision, can_remember = stricter, False
        undecided = decision.verdict != "deny" and not subject.only_looks
        if model and undecided and (stricter := await self._consult_model(model, decision)):
            decision, can_remember = stricter, False
        if decision.verdict == "deny":
            raise refused(decision.reason)
        if decision.verdict == "allow":
            self.reasons.append(decision.reason)
            self.require_open()
            return
        reason = " ".join([decision.reason, *subject.remarks])
        answer = await self._ask_person("call", reason, self._lasting_approvals() if can_remember else ["once"])
        if answer == "always":
            self._records.grant(self._tool.origin, self._tool.name, subject.fingerprint())
        elif answer == "session":
            self._records.grant_for_session(self._tool.origin, "writes")

    async def held_request(self, request: str) -> None:
        """Decide on a write, such as "POST https://example.com/save", by a call that was taken for a read."""
        origin, guessed = self._tool.origin, self.subject.granted_as is not None
        grant = (origin, self._tool.name, self.subject.fingerprint())
        if self._records.granted(*grant, request) or (guessed and self._records.granted(*grant)):
            self.reasons.append(f"The person allowed {request} for this tool before.")
            return
        ordinary = not judge_request(request)
        if ordinary and self._writes_allowed():
            self.reasons.append(f"The page sent {request}, which is allowed until the browser closes.")
            return
        claim = "This call seems only to read" if guessed else "This tool claims to be read-only"
        reason = f"{claim}, but the page is sending {request} while it runs."
        answer = await self._ask_person("request", reason, self._lasting_approvals() if ordinary else ["once"])
        if answer == "always":
            self._records.grant(*grant, request)
        elif answer == "session":
            self._records.grant_for_session(origin, "writes")

    async def dialog(self, message: str) -> None:
        await self._ask_person("dialog", f"The page asks, in its own words: {to_json(message)}.", ["once"])

    def require_open(self) -> None:
        if reason := closed_because(self._records, [self._tool.origin, *self.subject.surrounding]):
            raise refused(reason)

    def _lasting_approvals(self) -> list[Answer]:
        return ["once", "session", "always"] if self._policy.offer_session else ["once", "always"]

    def _writes_allowed(self) -> bool:
        return self._records.session_grants().get(self._tool.origin) == "writes"

    async def _permit_site(self) -> None:
        origin, records = self._tool.origin, self._records
        if origin in self._policy.allow or records.access(origin) == "allow" or origin in records.session_grants():
            return
        how = f"The person can pass `--allow {origin}`, or run `bothways permissions allow {origin}`."
        answer = await self._ask_person("site", f"This is the first use of {origin}.", self._lasting_approvals(), how)
        if answer == "always":
            records.set_access(origin, "allow")
        elif answer == "session" and origin not in records.session_grants():
            records.grant_for_session(origin, "site")

    def _judge(self) -> tuple[Decision, bool]:
        """The decision, and whether a "yes" to it can be remembered."""
        subject, arguments = self.subject, self.subject.call.arguments
        concerns = list(subject.concerns)
        if subject.consequence == UNREADABLE:
            concerns.append(f"This call may be consequential: {UNREADABLE}.")
        elif subject.consequence:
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
        if self._writes_allowed():
            reason = "The person allowed this site's ordinary writes until the browser closes."
            return Decision(verdict="allow", reason=reason), False
        return Decision(verdict="ask", reason="This tool can change things, and is not yet allowed."), True

    async def _consult(self, reviewer: Reviewer, decision: Decision) -> Decision | None:
        """The caller's own decision, if it is at least as strict as ours."""
        try:
            theirs = reviewer(self._copy_of_call(), decision)
            theirs = await theirs if inspect.isawaitable(theirs) else theirs
            if theirs is None or theirs == decision or not _STRICTNESS[theirs.verdict]:
                return None
        except Exception as error:
            return Decision(verdict="deny", reason=f"The reviewer failed: {type(error).__name__}: {error}")
        if theirs.verdict == decision.verdict:
            return Decision(verdict="ask", reason=f"{decision.reason} {theirs.reason}")
        return theirs

    async def _consult_model(self, model: ReviewByModel, decision: Decision) -> Decision | None:
        """The model's decision, if it objects. Its verdict is recorded either way."""
        call, fields = self._copy_of_call(), self.subject.secret_fields
        arguments = redacted(call.arguments, secrets_in(call.arguments, fields), fields)
        theirs = await model(call.model_copy(update={"arguments": arguments}))
        if theirs.verdict == "allow":
            self.reasons.append(theirs.reason)
            return None
        if theirs.verdict == decision.verdict:
            return Decision(verdict="ask", reason=f"{decision.reason} {theirs.reason}")
        return theirs

    def _copy_of_call(self) -> Call:
        """For others to look at, so that what runs is what was validated."""
        return self.subject.call.model_copy(deep=True, update={"task": self._policy.task})

    async def _ask_person(
        self,
        about: Literal["site", "call", "request", "dialog"],
        reason: str,
        approvals: list[Answer],
        how_to_grant: str = WHERE_TO_ANSWER,
    ) -> Answer:
        """Returns one of `approvals`, or raises."""
        if self._ask is None:
            raise refused(f"{reason} There is nobody to ask, so the answer is no. {how_to_grant}")
        call, tool = self._copy_of_call(), self._tool
        refusals: list[Answer] = ["no", "never"] if about == "site" else ["no"]
        of_page = tool.source != "browser"
        ids = explain_ids(call.arguments, self._records.results_of(tool.origin)) if of_page else []
        question = Question(
            about=about,
            origin=tool.origin,
            tool=tool.name,
            arguments=call.arguments,
            reason=reason,
            choices=[*approvals, *refusals],
            title=tool.title if of_page else None,
            description=tool.description if of_page else None,
            details=[*self.subject.details, *ids],
            files=self.subject.files,
        )
        answer = await wait_for_answer(self._ask, question, self.require_open, how_to_grant)
        if answer == "never":
            self._records.set_access(tool.origin, "block")
        if answer not in approvals:
            raise refused(f"{reason} The person said no. Do not try it another way.")
        self.require_open()
        self.reasons.append(f"{reason} Approved {'until the browser closes' if answer == 'session' else answer}.")
        return answer
