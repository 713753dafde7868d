import runpy

from tests.support import ROOT


def test_nothing_that_was_released_has_been_removed():
    script = runpy.run_path(str(ROOT / "scripts/public_api.py"))
    released = set(script["SNAPSHOT"].read_text("utf-8").splitlines())
    assert "bothways.App.tool(read_only)" in released
    assert sorted(released - script["entries"]()) == []
