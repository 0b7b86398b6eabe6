"""Makes docs/home/dashboard.png from a real `sealmote demo`. `make dashboard-picture` runs it."""

import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import ViewportSize, sync_playwright

_PICTURE = Path(__file__).resolve().parents[1] / "docs/home/dashboard.png"
_WINDOW = ViewportSize(width=1440, height=850)
_READINGS_S = 60


def screenshot(url: str, chromium: str) -> bytes:
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        page = playwright.chromium.launch(executable_path=chromium, args=flags).new_page()
        page.set_viewport_size(_WINDOW)
        page.goto(f"{url}#node=porch")
        page.locator(".frame").first.wait_for()
        page.get_by_label("fan: On").click()
        page.get_by_text("It carries a sealed order").wait_for()
        page.get_by_role("button", name="fan: On", pressed=True).wait_for()
        page.locator("#temperature_c .js-line").first.wait_for(state="attached")
        page.locator(".frame").nth(5).wait_for()
        return page.screenshot(full_page=True)


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("error: chromium is not on the path")
    command = [sys.executable, "-m", "sealmote", "demo", "--keep-running", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as demo:
        try:
            assert demo.stderr
            line = demo.stderr.readline().decode()
            url = re.search(r"http://\S+", line) or sys.exit(f"error: the demo said {line!r}")
            time.sleep(_READINGS_S)
            _PICTURE.write_bytes(screenshot(url[0], chromium))
        finally:
            demo.terminate()
            demo.communicate()


if __name__ == "__main__":
    main()
