"""An agent and a person, as the tests play them."""

import re

from playwright.async_api import expect

PATIENCE = 30_000
SENDING = re.compile("/call/(push|append)_changes")

TYPOS = "Teh launch is on Monday and the budget is small, so we need more poeple."
FIXED = "The launch is on Monday and the budget is small, so we need more people."

PLAN = """---
status: draft
---
# 출시 계획 🚀

배포하려면 승인이 필요합니다.

## Risks

The date may slip. We ship on Monday.

```sh
# not a heading
```

### Notes

First notes, 100% sure.

## Dates

We ship on Monday.

### Notes

Second notes.
"""


class Agent:
    """A client with one document, whose id it adds to each call."""

    def __init__(self, client, id):
        self.client, self.id = client, id

    @classmethod
    async def start(cls, server, user="first", text=PLAN):
        client = server.client(user=user)
        return cls(client, (await client.call("create_document", title="Plan", text=text))["document_id"])

    async def call(self, tool, **arguments):
        return await self.client.call(tool, document_id=self.id, **arguments)

    async def text(self, **arguments):
        return (await self.call("read_document", **arguments))["text"]

    async def threads(self, part="open_threads", **arguments):
        return (await self.call("read_document", part=part, **arguments))["threads"]


class Editor:
    """The page, as the person uses it."""

    def __init__(self, page):
        self.page = page
        self.area = page.get_by_role("textbox", name="Text", exact=True)
        self.cards = page.get_by_role("article")
        self.marks = page.locator("mark")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    async def shows(self, text):
        await expect(self.area).to_contain_text(text, timeout=PATIENCE)

    async def says(self, text):
        await expect(self.page.get_by_text(text).first).to_be_visible(timeout=PATIENCE)

    async def marked(self, *passages):
        await expect(self.marks).to_have_text(list(passages), timeout=PATIENCE)

    async def saved(self):
        """Wait until the server has everything."""
        await expect(self.page.locator(".status")).to_have_text("Saved", timeout=PATIENCE)

    async def select(self, words, *, collapse=None):
        """Select words within a line, or put the cursor at their "start" or "end"."""
        await self.area.focus()
        assert await self.page.evaluate(
            """([words, collapse]) => {
                getSelection().collapse(document.querySelector(".cm-content"), 0);
                const found = find(words, true);
                if (collapse) getSelection()[collapse === "start" ? "collapseToStart" : "collapseToEnd"]();
                document.dispatchEvent(new Event("selectionchange"));
                return found;
            }""",
            [words, collapse],
        )

    async def type_after(self, words, text):
        await self.select(words, collapse="end")
        await self.page.keyboard.type(text)

    async def export(self):
        async with self.page.expect_download() as download:
            await self.button("Export Markdown").click()
        file = await download.value
        return file.suggested_filename, (await file.path()).read_bytes()

    async def text(self):
        return (await self.export())[1].decode()

    async def bring(self, name, content):
        async with self.page.expect_file_chooser() as chooser:
            await self.button("Import").click()
        await (await chooser.value).set_files({"name": name, "mimeType": "text/markdown", "buffer": content})
