"""Waiting for a person's answer, and telling a "no" from the ways in which no answer comes."""

import asyncio
from collections.abc import Callable

from bothways.browser.models import Answer, Ask, Question, Unanswered, refused

ANSWER_SECONDS = 300
WHERE_TO_ANSWER = (
    "The person can answer in the control panel of `bothways browse`, in an MCP client that supports "
    "elicitation, or by running `bothways call` in a terminal (where --yes answers for one call)."
)
_RECHECK_SECONDS = 0.25


async def wait_for_answer(ask: Ask, question: Question, require_open: Callable[[], None], how_to_grant: str) -> Answer:
    """One of the question's choices, or a refusal. The question is withdrawn as soon as `require_open` raises."""

    async def asked() -> Answer:
        return await ask(question)

    asking, reason = asyncio.create_task(asked()), question.reason
    try:
        async with asyncio.timeout(ANSWER_SECONDS):
            # Polled, since the switch and the blocks can change in another process.
            while not (await asyncio.wait([asking], timeout=_RECHECK_SECONDS))[0]:
                require_open()
    except TimeoutError:
        raise refused(f"{reason} Nobody answered in time. {how_to_grant}") from None
    finally:
        if asking.cancel():
            await asyncio.wait([asking], timeout=1)
    try:
        answer = asking.result()
    except Unanswered as error:
        raise refused(f"{reason} {error}") from None
    except Exception as error:
        raise refused(f"{reason} The question could not be put ({error}). {how_to_grant}") from None
    if answer not in question.choices:
        raise refused(f"{reason} The answer was not one of the choices, so it counts as no.")
    return answer
