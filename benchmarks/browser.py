"""Drive a built site in the Chromium or the Firefox on the PATH."""

import shutil
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.commands import BenchmarkError

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FIREFOX = next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)
_FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]

_PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
_NOTE_FIRST_PAGE = f"""
new MutationObserver((_, observer) => {{
  if (!document.querySelector("main :is(.tile, .column, canvas)")) return;
  observer.disconnect();
  ({_PAINTED})().then((time) => (window.firstPage = time));
}}).observe(document, {{ childList: true, subtree: true }});
"""
_TYPE = f"""async (input, query) => {{
  const times = [];
  for (let length = 1; length <= query.length; length++) {{
    const start = performance.now();
    input.value = query.slice(0, length);
    input.dispatchEvent(new Event("input"));
    times.push((await ({_PAINTED})()) - start);
  }}
  return times;
}}"""
_DRAG = """async (canvas) => {
  const send = (type, step) => canvas.dispatchEvent(
    new MouseEvent(type, { bubbles: true, view: window, clientX: 700 - 4 * step, clientY: 400 - step }));
  const frames = [];
  send("mousedown", 0);
  for (let step = 1; step <= 90; step++) {
    send("mousemove", step);
    frames.push(await new Promise(requestAnimationFrame));
  }
  send("mouseup", 90);
  return frames.slice(1).map((time, at) => time - frames[at]);
}"""


@contextmanager
def chromium() -> Iterator[Browser]:
    if not CHROMIUM:
        raise BenchmarkError("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)


@contextmanager
def firefox() -> Iterator[Browser]:
    if not FIREFOX:
        raise BenchmarkError("Firefox is not on the PATH.")
    with sync_playwright() as playwright:
        # This channel drives an ordinary Firefox, and not Playwright's own build.
        yield playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)


def figures(site: Path, repeat: int) -> Iterator[tuple[str, list[float]]]:
    """Each case, with the milliseconds of each of its samples."""
    with chromium() as browser:

        def opened(route: str) -> tuple[Page, float]:
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.add_init_script(_NOTE_FIRST_PAGE)
            page.goto(f"{(site / 'index.html').resolve().as_uri()}#/{route}")
            while (time := page.evaluate("window.firstPage")) is None:
                page.wait_for_timeout(100)
            return page, float(time)

        def first_page(route: str) -> float:
            page, time = opened(route)
            page.close()
            return time

        yield "First page", [first_page("overview") for _ in range(repeat)]
        yield "First page, on the whole graph", [first_page("dag?all=1") for _ in range(repeat)]
        yield "Search, for each key", _keys(opened("overview")[0])
        page, _ = opened("dag?all=1")
        yield "Panning the whole graph, for each frame", page.locator("canvas").evaluate(_DRAG)
        page.locator("canvas").press("ArrowRight")
        page.keyboard.press("Escape")
        yield "Panning it at reading size, for each frame", page.locator("canvas").evaluate(_DRAG)


def spread(samples: list[float]) -> tuple[str, str]:
    """The median and the worst."""
    return f"{statistics.median(samples):,.0f} ms", f"{max(samples):,.0f} ms"


def _keys(page: Page) -> list[float]:
    page.keyboard.press("/")
    page.wait_for_selector("#hits[aria-busy=false]", state="attached")
    queries = ("amount", "stg id", "the day of", "staxus")
    times = [time for query in queries for time in page.locator("dialog input").evaluate(_TYPE, query)]
    page.close()
    return times
