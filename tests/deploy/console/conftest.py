import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from deploy.lab.browser import chromium
from perception.errors import InputError

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def documented():
    """The Python examples on a page of the manual."""
    docs = Path(__file__).parents[3] / "docs"
    return lambda name: re.findall(r"```python\n(.*?)```", (docs / name).read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def browser():
    try:
        with chromium() as launched:
            yield launched
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def page(browser):
    """It fails the module if it asked anything of another host, or if a script threw."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(60_000)
    asked, wrong = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("websocket", lambda socket: asked.append(socket.url))
    page.on("pageerror", lambda error: wrong.append(error))
    page.on("console", lambda line: re.search("Content Security|TypeError", line.text) and wrong.append(line.text))
    yield page
    assert [url for url in asked if not re.match(r"(http|ws)://127\.0\.0\.1:|data:|blob:", url)] == []
    assert wrong == []
