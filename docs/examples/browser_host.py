import asyncio
import sys

from bothways.browser import Answer, Call, Decision, Question, launch


async def ask(question: Question) -> Answer:
    prompt = f"{question.tool!r} on {question.origin}, with {question.arguments!r}: {question.reason!r} [y/N] "
    return "once" if await asyncio.to_thread(input, prompt) == "y" else "no"


def reviewer(call: Call, decision: Decision) -> Decision | None:
    if call.tool.kind == "consequential":
        return Decision(verdict="deny", reason="This script never deletes, buys or sends.")
    return None


async def main(url: str) -> None:
    async with launch(allow=[url], ask=ask, reviewer=reviewer) as host:
        await host.open(url)
        print([tool.name for tool in await host.tools()])
        result = await host.call("add_todo", {"title": "Water the plants"})
        print(f"{result.tool}: {result.status}", result.output)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
