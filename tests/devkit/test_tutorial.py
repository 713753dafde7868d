"""Follows docs/tutorial.md block by block, with an installed wheel and outside the checkout."""

import os
import re
import shlex
import shutil

import pytest

from tests.devkit.driver import expect, open_host, run_dev
from tests.support import ROOT, run_cli

BLOCK = re.compile(r"^(?:<!-- (edit|append): (\S+) -->\n)?```(\w+)\n(.*?)^```", re.M | re.S)


class Reader:
    def __init__(self, folder, path):
        self.folder = folder
        self.env = {"PATH": path, "PYTHONPATH": "", "npm_config_audit": "false", "npm_config_prefer_offline": "true"}
        self.env["PYTHONDONTWRITEBYTECODE"] = ""  # or each command would compile the fresh environment again
        self.blocks = BLOCK.findall((ROOT / "docs/tutorial.md").read_text("utf-8"))

    def commands(self):
        _, _, language, text = self.blocks.pop(0)
        assert language == "sh"
        return [shlex.split(line, comments=True) for line in text.splitlines()]

    def options(self, program):
        return {"command": [shutil.which(program, path=self.env["PATH"])], "cwd": self.folder, "env": self.env}

    def run(self, commands):
        output = ""
        for program, *arguments in commands:
            if program == "cd":
                self.folder /= arguments[0]
                continue
            done = run_cli(*arguments, **self.options(program))
            assert done.returncode == 0, done.stdout + done.stderr
            output += done.stdout
        return output

    def edit(self):
        action, name, _, text = self.blocks.pop(0)
        source = (self.folder / name).read_text("utf-8")
        if action == "append":
            source += f"\n\n{text}"
        else:
            for hunk in text.split("@@\n"):
                lines = hunk.splitlines(keepends=True)
                old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
                assert source.count(old) == 1, old
                source = source.replace(old, new)
        (self.folder / name).write_text(source, "utf-8")


@pytest.mark.timeout(400)
async def test_the_tutorial_works_as_written(browser, installed, tmp_path):
    reader = Reader(tmp_path, f"{installed}{os.pathsep}{os.environ['PATH']}")
    printed = reader.run(reader.commands())
    *setup, (program, *dev) = commands = reader.commands()
    assert [shlex.split(line) for line in printed.splitlines()[2:]] == commands
    assert "7 passed" in reader.run(setup)

    async with run_dev(*dev, **reader.options(program)) as running, open_host(browser, running.url) as host:
        frames = (host.widget, host.site)
        for frame in frames:
            await expect(frame.get_by_text("Nothing here yet.")).to_be_visible()
        await host.call("add_item", name="Apples", quantity="3")
        for frame in frames:
            await expect(frame.get_by_role("listitem")).to_contain_text("Apples× 3")

        reader.edit()
        reader.edit()
        await host.call("remove_item", id="99")
        await expect(host.result).to_contain_text("not_found")
        assert "remove_item" in (reader.folder / "src/tools.gen.ts").read_text("utf-8")

        (reader.folder / "src/main.tsx").write_text((main := (reader.folder / "src/main.tsx").read_text()) + "<")
        await expect(host.page.locator(".problems")).to_contain_text("src/main.tsx")
        (reader.folder / "src/main.tsx").write_text(main)

        reader.edit()
        await expect(host.site.get_by_role("button", name="Remove Apples")).to_be_visible()
        await expect(host.page.locator(".problems")).to_be_empty()
        await host.widget.get_by_role("button", name="Remove Apples").click()
        for frame in frames:
            await expect(frame.get_by_text("Nothing here yet.")).to_be_visible()

        reader.edit()
        await host.run_site_tool("suggest_item", name="Pears")
        await expect(host.site.get_by_label("New item")).to_have_value("Pears")

    reader.edit()
    assert "1 passed" in reader.run(reader.commands())
    assert reader.blocks == []
