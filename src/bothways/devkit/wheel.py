"""Packs the installed Bothways as a wheel. It is not on PyPI, so a new project carries its own copy."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path

_WHEEL = b"Wheel-Version: 1.0\nGenerator: bothways\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel_name() -> str:
    return f"bothways-{distribution('bothways').version}-py3-none-any.whl"


def wheel(package: Mapping[Path, bytes]) -> bytes:
    """`package` holds the files of the `bothways` folder. The same files give the same bytes."""
    installed = distribution("bothways")
    info = f"bothways-{installed.version}.dist-info"
    files = {f"bothways/{path.as_posix()}": content for path, content in package.items()}
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = _WHEEL
    record = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
