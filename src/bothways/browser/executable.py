"""Which browser to launch, and with which switches. Importable without Playwright."""

import os
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bothways import SetupError

# Chromium loads its address bar's popups as pages in every window, even headless, at more cost than most sites.
_UNUSED_FEATURES = ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup"]
# A second --disable-features replaces Playwright's own, so what Playwright turns off is named again.
_PLAYWRIGHT_FEATURES = [
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsUpgrades",
    "HttpsFirstBalancedModeAutoEnable",
    "LensOverlay",
    "MediaRouter",
    "PaintHolding",
    "SuppressFullscreenFromUnfocusedView",
    "ThirdPartyStoragePartitioning",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "TcpPortRandomizationWin",
    "OptimizationHints",
    "NetworkTimeServiceQuerying",
    "AimEnabled",
    "PreconnectToSearch",
    "msForceBrowserSignIn",
    "msEdgeUpdateLaunchServicesPreferredVersion",
]

LAUNCH_ARGS = [
    f"--disable-features={','.join(_UNUSED_FEATURES + _PLAYWRIGHT_FEATURES)}",
    "--enable-features=WebMCP",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--no-default-browser-check",
]

_COMMANDS = ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge"]
_MAC_APPS = ["Google Chrome", "Chromium", "Microsoft Edge"]
_WINDOWS_PROGRAMS = [
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
]


def find_browser(configured: str | None = None) -> str:
    """The path of the configured browser, else of an installed one, else of Playwright's own."""
    if configured := configured or os.environ.get("BOTHWAYS_BROWSER"):
        if found := shutil.which(str(Path(configured).expanduser())):
            return found
        raise SetupError(
            f"The browser {configured!r} is not a program. "
            "Set BOTHWAYS_BROWSER to the path of Chrome, Chromium or Edge, or unset it."
        )
    if found := next(filter(None, map(shutil.which, _installed())), None):
        return found
    # Playwright's sync API refuses to run on a thread that has an event loop.
    with ThreadPoolExecutor(1) as thread:
        if found := thread.submit(_downloaded).result():
            return found
    raise SetupError(
        "No Chrome, Chromium or Edge was found. Install one, set BOTHWAYS_BROWSER to its path, "
        f"or run: {sys.executable} -m playwright install chromium"
    )


def _installed() -> Iterator[str]:
    yield from _COMMANDS
    if sys.platform == "darwin":
        for app in _MAC_APPS:
            for folder in (Path("/Applications"), Path.home() / "Applications"):
                yield str(folder / f"{app}.app/Contents/MacOS/{app}")
    if sys.platform == "win32":
        for program in _WINDOWS_PROGRAMS:
            for variable in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"):
                if root := os.environ.get(variable):
                    yield str(Path(root, program))


def _downloaded() -> str | None:
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        raise SetupError.missing_extra("browser") from None
    with sync_playwright() as playwright:
        path = playwright.chromium.executable_path
    return path if Path(path).is_file() else None
