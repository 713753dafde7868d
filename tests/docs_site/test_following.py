import shutil
from functools import partial

from bothways.apps.docs.library import DocsLibrary
from bothways.apps.docs.markup import page
from tests.docs_site.sample import open_site, write
from tests.support import eventually


async def test_the_site_follows_new_changed_moved_and_deleted_files(folder):
    async with open_site(folder) as site:
        found = partial(site.search, "descaling")
        write(folder, {"care/new.md": "# Care\n\nDescaling."})
        await eventually(found, ["/care/new"].__eq__)
        (folder / "care").rename(folder / "upkeep")
        await eventually(found, ["/upkeep/new"].__eq__)
        write(folder, {"upkeep/new.md": "# Care\n\nRinsing."})
        await eventually(partial(site.search, "rinsing"), bool)
        assert await found() == []
        shutil.rmtree(folder)
        await eventually(partial(site.html, "/"), lambda html: "no pages yet" in html)
        assert (await site.http.get("/upkeep/new")).status_code == 404


async def test_the_site_follows_a_folder_that_is_deleted_and_made_again(folder, monkeypatch):
    monkeypatch.setattr("bothways.apps.docs.follow.RESCAN", 3600)
    async with open_site(folder) as site:
        for word in ("descaling", "rinsing"):
            shutil.rmtree(folder)
            if word == "rinsing":  # this time the site sees it gone
                await eventually(partial(site.html, "/"), lambda html: "no pages yet" in html)
            write(folder, {"first.md": word})
            await eventually(partial(site.search, word), ["/first"].__eq__)
            write(folder, {"first.md": "", "second.md": word})
            await eventually(partial(site.search, word), ["/second"].__eq__)


async def test_a_page_is_parsed_once_to_index_and_once_to_show_whatever_else_changes(folder, monkeypatch):
    parsed, parse = [], page.parse
    monkeypatch.setattr(page, "parse", lambda text, dialect: parsed.append(text) or parse(text, dialect))
    write(folder, {"long.md": "# Long\n\n## Part\n\nSee [the news](news.md)."})
    async with open_site(folder) as site:
        assert 'href="/news.md"' in await site.article("/long")
        write(folder, {"news.md": "Descaling."})
        await eventually(partial(site.search, "descaling"), bool)
        assert 'href="/news"' in await site.article("/long")
        assert await site.read("/long#part") == "## Part\n\nSee [the news](/news)."
    assert sum(text.startswith("# Long") for text in parsed) == 2


async def test_two_workers_and_another_folder_share_one_home(folder, tmp_path):
    other, home = write(tmp_path / "other", {"only.md": "Teapots."}), tmp_path / "home"
    async with (
        open_site(folder, home=home) as first,
        open_site(folder, home=home) as second,
        open_site(other, home=home) as third,
    ):
        write(folder, {"new.md": "Descaling."})
        await eventually(partial(first.search, "descaling"), bool)
        assert await second.search("descaling") == ["/new"]
        assert await third.search("descaling teapots") == ["/only"]


def test_a_restart_reads_only_what_changed(folder, tmp_path):
    library = DocsLibrary(folder)
    library.open(tmp_path / "home")
    library.index.update(library.index.outdated().items())
    library.index.close()
    write(folder, {"README.md": "# Changed"})
    library.open(tmp_path / "home")
    assert list(library.index.outdated()) == ["README.md"]
    library.index.close()
