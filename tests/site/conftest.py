"""A test with a `page` runs in each browser. An error in the page, or a request that leaves the site, fails it."""

import os
import threading

import pytest
from playwright.sync_api import expect

from benchmarks.browser import CHROMIUM, FIREFOX, chromium, firefox
from osmo.site.server import HOST, open_server

BROWSERS = {"chromium": (CHROMIUM, chromium), "firefox": (FIREFOX, firefox)}
expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    return tmp_path_factory.mktemp("sites")


@pytest.fixture(scope="module")
def server(top):
    with open_server(top, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{HOST}:{server.server_port}"
        server.shutdown()


def pytest_generate_tests(metafunc):
    if "browser" in metafunc.fixturenames:
        names = ["chromium"] if metafunc.definition.get_closest_marker("one_browser") else list(BROWSERS)
        metafunc.parametrize("browser", names, indirect=True, scope="module")


@pytest.fixture(scope="module")
def browser(request):
    program, launch = BROWSERS[request.param]
    if not program and not os.environ.get("CI"):
        pytest.skip(f"{request.param} is not on the PATH")
    with launch() as browser:
        yield browser


@pytest.fixture
def page(browser, top, server):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    faults = []

    def admit(route):
        if route.request.url.startswith((top.as_uri(), f"{server}/")):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    page.route("**/*", admit)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    yield page
    assert page.evaluate("window.attacked") is None
    page.close()
    assert not faults
