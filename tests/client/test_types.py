"""`bothways types`. What the types mean is checked by tsc, in web/client/type-tests."""

import subprocess

import pytest
from typer.testing import CliRunner

from bothways import SetupError
from bothways.cli import cli
from tests.support import ROOT

WEB = ROOT / "web"
GENERATED = WEB / "client/type-tests/tools.gen.ts"
COMMAND = ["types", "tests.client.typed_app:app"]


def test_the_types_go_to_standard_output_or_to_a_new_folder(tmp_path):
    out = tmp_path / "new" / "tools.gen.ts"
    assert CliRunner().invoke(cli, [*COMMAND, "--out", str(out)]).exit_code == 0
    assert CliRunner().invoke(cli, COMMAND).stdout_bytes == out.read_bytes() == GENERATED.read_bytes()


def test_a_file_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(SetupError, match="Cannot write"):
        CliRunner().invoke(cli, [*COMMAND, "--out", str(tmp_path)], catch_exceptions=False)


def test_the_generated_types_and_the_shipped_declarations_type_the_hooks():
    tsc = ["node", WEB / "node_modules/typescript/bin/tsc", "-p", GENERATED.parent]
    result = subprocess.run(tsc, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")
