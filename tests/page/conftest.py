from contextlib import contextmanager

import pytest

from benchmarks.report import chromium
from tests.page.client import Client
from threadline_plugin.server import running


@pytest.fixture
def serve(model):
    """Starts a server on the simulated model; the same call again is a restart."""

    @contextmanager
    def started(**settings):
        with running(settings=model | settings) as server, Client(server) as client:
            yield client

    return started


@pytest.fixture
def client(serve):
    with serve() as started:
        yield started


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def tab(browser):
    """Any script error or breach of the content policy fails the test."""
    context, faults = browser.new_context(viewport={"width": 1400, "height": 860}), []
    page = context.new_page()
    page.set_default_timeout(20_000)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield page
    context.close()
    assert not faults
