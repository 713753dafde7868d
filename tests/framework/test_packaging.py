import subprocess

import httpx2
import pytest

from tests.support import ROOT, run_cli, run_server
from tests.support.wheel import install


def assert_serves_todo_without_node(folder, cwd):
    with run_server("todo", "--no-auth", command=[folder / "bothways"], env={"PATH": folder}, cwd=cwd) as server:
        added = httpx2.post(f"{server.url}/bothways/call/add_todo", json={"arguments": {"title": "Milk"}}, timeout=60)
        assert added.json()["data"]["tasks"][0]["title"] == "Milk"
        assert "<script" in httpx2.get(server.url, timeout=60).text
        assert httpx2.get(f"{server.url}/bothways/client.js", timeout=60).is_success


def test_the_wheel_serves_the_todo_app(installed, tmp_path):
    assert_serves_todo_without_node(installed, tmp_path)


@pytest.mark.slow
def test_an_install_from_a_git_url_serves_it_too_and_names_a_missing_extra(tmp_path):
    repository = tmp_path / "repository"
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-C", repository]
    subprocess.run(["git", "init", "--quiet", repository], check=True)
    subprocess.run([*git, "--work-tree", ROOT, "add", "src", "pyproject.toml", "README.md", "LICENSE"], check=True)
    subprocess.run([*git, "commit", "--quiet", "--no-gpg-sign", "--message", "Snapshot"], check=True)
    folder = install(tmp_path / "venv", f"git+{repository.as_uri()}")
    assert_serves_todo_without_node(folder, tmp_path)
    refused = run_cli("notes", "--port", 0, command=[folder / "bothways"])
    assert "needs the `notes` extra" in refused.stderr
    assert 'pip install "pycrdt' in refused.stderr
