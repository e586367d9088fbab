import pytest
from pydantic import ValidationError
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from deploy.console.feed import token_for
from deploy.console.server import AccessControl
from deploy.console.settings import ConsoleSettings

TOKEN = "sixteen letters, é"


def client(**settings):
    chosen = ConsoleSettings(**settings)
    return TestClient(
        AccessControl(PlainTextResponse("staff"), chosen, token_for(chosen), 8470), "http://127.0.0.1:8470"
    )


def test_by_default_it_listens_on_loopback_and_asks_for_nothing():
    answer = client().get("/")
    assert str(ConsoleSettings().listen) == "127.0.0.1"
    assert answer.text == "staff"
    assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example:8470"},
        {"host": "127.0.0.1.rebound.example"},
        {"origin": "http://elsewhere.example"},
        {"origin": "http://127.0.0.1:8081"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"},
        {"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"},
    ],
)
def test_other_hosts_and_origins_are_refused(headers):
    assert client().get("/", headers=headers).status_code == 403


@pytest.mark.parametrize("settings", [{"listen": "0.0.0.0"}, {"listen": "::"}, {"names": ["desk.example"]}])
def test_beyond_loopback_a_token_is_made_and_needed(settings):
    staff = client(**settings)
    assert staff.get("/").status_code == staff.get("/?token=").status_code == 401
    assert staff.get("/", params={"token": token_for(ConsoleSettings(**settings))}).text == "staff"


def test_the_form_logs_in_only_with_the_token():
    staff = client(token=TOKEN, names=["Desk.example"])
    assert "not the token" in staff.post("/login", data={"token": "wrong"}).text
    assert staff.get("/debugger").status_code == 401
    assert staff.post("/login", data={"token": TOKEN}).text == "staff"
    assert staff.get("/debugger", headers={"host": "desk.example"}).text == "staff"


def test_a_short_token_is_refused():
    with pytest.raises(ValidationError, match="at least 16"):
        ConsoleSettings(token="short")
