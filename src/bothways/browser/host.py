"""The host: every call takes one path. Prepare, review, record, run, record."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from bothways import SetupError
from bothways.browser.action_inputs import INPUTS, Action
from bothways.browser.base import BaseHost
from bothways.browser.models import Ask, CallStopped, Changes, Policy, Result, Reviewer, Tab, refused, unknown
from bothways.browser.origins import origin_of, parse_origin
from bothways.browser.outputs import Outputs, reports_failure
from bothways.browser.page.access import TabAccess
from bothways.browser.page.actions import Actions, Jpeg, PreparedCall
from bothways.browser.page.invocation import Invocation
from bothways.browser.page.tab_call import TabCall
from bothways.browser.page.tabs import Tabs
from bothways.browser.records import MAX_STORED, Records
from bothways.browser.review.rules import Review, closed_because
from bothways.browser.review.schema import SchemaChecker
from bothways.browser.review.sensitive import redacted, secrets_in
from bothways.browser.text import MAX_DEPTH, too_deep, well_formed

MAX_ARGUMENT_BYTES = 262_144


@dataclass(frozen=True)
class Browser:
    """What all the callers of one browser share."""

    tabs: Tabs
    records: Records
    checker: SchemaChecker


@dataclass
class _Attempt:
    """How far one call has come, which is what its record and its result are made from."""

    name: str
    arguments: dict[str, Any]
    origin: str | None = None
    review: Review | None = None
    tab_call: TabCall | None = None
    entry: int | None = None

    @property
    def secret_fields(self) -> list[str]:
        if self.review:
            return self.review.subject.secret_fields
        return ["text"] if self.name == "browser_type" else []  # the field was never seen, so assume the worst


class Host(BaseHost):
    """One caller's use of a browser. Make one with `launch`."""

    def __init__(
        self, browser: Browser, policy: Policy, ask: Ask | None = None, reviewer: Reviewer | None = None
    ) -> None:
        self._browser = browser
        self._policy = policy
        self._ask = ask
        self._reviewer = reviewer
        self._access = TabAccess(browser.tabs, browser.records, policy)
        self._outputs = Outputs(policy.max_characters)

    @property
    def closed(self) -> bool:
        return self._browser.tabs.closed.is_set()

    async def open(self, url: str) -> Tab:
        return self._access.describe(await self._access.open(url))

    async def tabs(self) -> list[Tab]:
        return [self._access.describe(each) for each in self._access.reachable()]

    async def call(
        self,
        name: str,
        arguments: dict[str, Any] | None = None,
        *,
        tab: int | None = None,
        origin: str | None = None,
        ask: Ask | None = None,
    ) -> Result:
        async def prepare(attempt: _Attempt) -> PreparedCall:
            wanted = attempt.origin = origin and parse_origin(origin)
            attempt.origin = wanted or origin_of(self._access.tab(tab).page.url)
            if reason := closed_because(self._browser.records, [attempt.origin]):
                raise refused(reason)
            live, registration = await self._access.find(name, tab, wanted)
            invocation = Invocation(live, registration, attempt.arguments)
            return PreparedCall(await invocation.subject(self._browser.tabs.attended), live, invocation.run)

        return await self._perform(name, arguments, prepare, ask)

    async def act(self, action: Action, arguments: dict[str, Any] | None = None, *, ask: Ask | None = None) -> Result:
        if action not in INPUTS:
            raise ValueError(f"{action!r} is no action. Use one of: {', '.join(INPUTS)}.")

        async def prepare(attempt: _Attempt) -> PreparedCall:
            return await Actions(self._access, self._outputs, action, attempt.arguments).prepare()

        return await self._perform(f"browser_{action}", arguments, prepare, ask)

    async def _perform(
        self, name: str, arguments: Any, prepare: Callable[[_Attempt], Awaitable[PreparedCall]], ask: Ask | None
    ) -> Result:
        attempt = _Attempt(well_formed(name)[:128], {})
        try:
            attempt.arguments = _own_copy({} if arguments is None else arguments)
            output = await self._review_and_run(attempt, await prepare(attempt), ask or self._ask)
        except CallStopped as stop:
            return self._conclude(attempt, stop)
        except SetupError as error:
            return self._conclude(attempt, refused(str(error)))
        except asyncio.CancelledError:
            started = attempt.tab_call.started if attempt.tab_call else attempt.entry is not None
            self._conclude(attempt, unknown("the caller cancelled") if started else refused("The caller cancelled."))
            raise
        failure = CallStopped("failed", "The tool reported an error.") if reports_failure(output) else None
        return self._conclude(attempt, failure, output)

    async def _review_and_run(self, attempt: _Attempt, step: PreparedCall, ask: Ask | None) -> Any:
        attempt.origin = step.subject.call.tool.origin
        review = attempt.review = Review(step.subject, self._browser.records, self._policy, ask)
        await review.before_call(self._browser.checker, self._reviewer)
        attempt.entry = self._record_decision(attempt, True, " ".join(review.reasons))
        if step.tab is None:
            return await step.work()
        attempt.tab_call = TabCall(self._browser.tabs, step.tab, review, self._policy.timeout)
        return await attempt.tab_call.run(step.work)

    def _record_decision(self, attempt: _Attempt, allowed: bool, reason: str) -> int:
        known = secrets_in(attempt.arguments, attempt.secret_fields)
        arguments = redacted(attempt.arguments, known, attempt.secret_fields)
        return self._browser.records.begin(
            self._policy.source, attempt.origin, attempt.name, arguments, allowed, redacted(reason, known)
        )

    def _conclude(self, attempt: _Attempt, stop: CallStopped | None, output: Any = None) -> Result:
        message = well_formed(stop.message) if stop else None
        reasons = list(attempt.review.reasons) if attempt.review else []
        entry = attempt.entry
        if entry is None:
            reasons.append(message or "")
            entry = self._record_decision(attempt, False, " ".join(reasons))
        image, output = (output.base64, None) if isinstance(output, Jpeg) else (None, output)
        output, next_offset = self._outputs.capped(entry, attempt.origin or "", output)
        result = Result(
            id=entry,
            status=stop.status if stop else "ok",
            origin=attempt.origin,
            tool=attempt.name,
            message=message,
            output=output,
            next_offset=next_offset,
            changes=attempt.tab_call.changes() if attempt.tab_call else Changes(),
            image=image,
        )
        kept = result.model_dump(include={"output", "changes"}, exclude_defaults=True)
        if isinstance(output, str):
            kept["output"] = output[: 2 * MAX_STORED]
        known = secrets_in(attempt.arguments, attempt.secret_fields)
        message, reason, kept = redacted([message, " ".join(reasons), kept or None], known)
        self._browser.records.finish(entry, result.status, message, reason, kept)
        return result


def _own_copy(arguments: Any) -> dict[str, Any]:
    """The arguments as plain JSON that the caller can no longer change."""
    if not isinstance(arguments, dict) or too_deep(arguments):
        raise refused(f"The arguments must be a JSON object, nested at most {MAX_DEPTH} deep.")
    try:
        encoded = json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode()
    except (TypeError, ValueError):
        raise refused("The arguments must be plain JSON, with finite numbers and valid Unicode.") from None
    if len(encoded) > MAX_ARGUMENT_BYTES:
        raise refused(f"The arguments are over {MAX_ARGUMENT_BYTES:,} bytes.")
    copy: dict[str, Any] = json.loads(encoded)
    return copy
