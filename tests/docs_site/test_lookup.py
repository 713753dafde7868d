import pytest

from bothways import ToolError
from tests.docs_site.sample import open_site, write


@pytest.mark.parametrize(
    "path",
    [
        "/guide/install",
        "guide/install/",
        "{url}/guide/install?from=search",
        "guide/install.md",
        "./guide/install.md",
        "guide\\install.md",
        "INSTALL.md",
        "install",
    ],
)
async def test_a_page_is_found_by_route_url_or_file_name(site, path):
    page = await site.call("lookup_page", path=path.format(url=site.url))
    assert (page["title"], page["path"], page["file"]) == ("Installing", "/guide/install", "guide/install.md")
    assert "def boil" in page["content"]


async def test_an_anchor_gives_one_section_with_its_subsections(site):
    content = (await site.call("lookup_page", path="/guide/install#from-source"))["content"]
    assert content.startswith("## From source")
    assert content.rstrip().endswith("Use the other compiler.")


async def test_a_section_keeps_the_addresses_and_footnotes_that_are_defined_elsewhere(tmp_path):
    text = """# Top

## Part

See [the
spec][Spec], [short], [![badge][short]][spec], `a[short]` and [unknown].[^1] <a id="here"></a>

## Rest

[spec]: https://example.com/spec
[short]: other.md#top
[^1]: A note.
"""
    async with open_site(write(tmp_path, {"page.md": text, "other.md": ""})) as site:
        content = await site.read("/page#part")
        for anchor, route in {"PART": "/page#part", "here": "/page#here"}.items():
            found = await site.call("lookup_page", path=f"/page#{anchor}")
            assert (found["path"], found["content"]) == (route, content)
    assert "See [the\nspec](https://example.com/spec), [short](/other#top), " in content
    assert "[![badge](/other#top)](https://example.com/spec), `a[short]` and [unknown]." in content
    assert content.endswith("[^1]: A note.")


async def test_a_folder_gives_its_list_of_pages(site):
    content = (await site.call("lookup_page", path="/guide"))["content"]
    assert content == "- [Installing](/guide/install)\n- [Deployment](/guide/deployment)"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"path": "/nope"}, "not_found.*search_docs"),
        ({"path": "../manual/README.md"}, "not_found"),
        ({"path": "/guide/settings.toml"}, "not_found"),
        ({"path": "/guide/install#nope"}, "not_found.*from-a-package, from-source"),
        ({"path": "/guide/#nope"}, "not_found.*Leave out #nope"),
        ({"path": "/_docs/guides/x#nope"}, "not_found.*Leave out #nope"),
        ({"path": "https://example.com/guide/install"}, "invalid_input.*not on this site"),
        ({"path": "//example.com/guide/install"}, "invalid_input.*not on this site"),
        ({"path": "file:///guide/install.md"}, "invalid_input"),
        ({"path": "http://["}, "invalid_input"),
        ({"path": "/", "page": 2}, "invalid_input.*The last is 1"),
    ],
)
async def test_a_wrong_path_says_how_to_recover(site, arguments, message):
    with pytest.raises(ToolError, match=message):
        await site.call("lookup_page", **arguments)


async def test_a_name_that_two_files_share_lists_both(tmp_path):
    async with open_site(write(tmp_path, {"a/setup.md": "A", "b/setup.md": "B"})) as site:
        with pytest.raises(ToolError, match=r"a/setup\.md, b/setup\.md"):
            await site.call("lookup_page", path="setup.md")


async def test_the_pages_of_a_long_text_join_to_the_whole(tmp_path):
    text = "".join(f"Paragraph {number} 🚀.\n\n" for number in range(900)) + "x" * 7000
    async with open_site(write(tmp_path, {"long.md": text})) as site:
        parts, number = [], 1
        while number:
            page = await site.call("lookup_page", path="/long", page=number)
            parts.append(page["content"])
            number = page["next_page"]
    assert "".join(parts) == text
    assert len(parts) == page["pages"]
    assert max(map(len, parts)) <= 6000
