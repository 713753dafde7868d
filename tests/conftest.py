import os

import pytest
from playwright.async_api import expect

pytest_plugins = ["bothways.testing.plugin", "tests.support.postgres", "tests.support.wheel"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """Keep the developer's settings and data folder out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            ours = name.startswith("BOTHWAYS_") or name in ("PORT", "PUBLIC_BASE_URL", "DATABASE_URL")
            if ours and name != "BOTHWAYS_BROWSER":
                patch.delenv(name)
        patch.setenv("BOTHWAYS_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'test.db'}"
    return request.getfixturevalue("postgres").create_database()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark what `scripts/test --quick` leaves out: tests that need a browser, PostgreSQL or an installed wheel."""
    for item in items:
        chosen = item.callspec.params.get("database_url") if hasattr(item, "callspec") else None
        if chosen == "postgresql" or {"browser", "postgres", "wheel"} & set(item.fixturenames):
            item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skipped test is a failure: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skipped file is a failure: {report.longrepr}"
    return report
