import re
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from pydantic import ValidationError
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from deploy.console.access import MOST_TRIES, AccessControl
from deploy.console.feed import token_for
from deploy.console.sessions import LASTS_S, TOKEN_HOLDER, Sessions
from deploy.console.settings import ConsoleSettings
from deploy.office import accounts, audit
from deploy.site.folder import open_site
from knowledge.storage.database import connect
from perception.errors import FormError, InputError

TOKEN, PASSWORD = "sixteen letters, é", "pâté on a Tuesday "
NOW = datetime(2027, 1, 4, 9, tzinfo=UTC)


async def page(scope, receive, send):
    await PlainTextResponse("staff", headers={"role": scope["user"].role})(scope, receive, send)


def client(sessions=None, **settings):
    chosen = ConsoleSettings(**settings)
    app = AccessControl(page, chosen, sessions or Sessions(token_for(chosen)), 8470, "<Acme>")
    return TestClient(app, "http://127.0.0.1:8470")


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr(accounts, "COST", (16, 1, 1))
    site = replace(open_site(None), state=tmp_path)
    accounts.add(site, "Zoë", "administrator", PASSWORD, TOKEN_HOLDER, NOW)
    accounts.add(site, "ravi@example.com", "receptionist", PASSWORD, TOKEN_HOLDER, NOW)
    return site


def log_in(staff, name, password=PASSWORD, **more):
    return staff.post("/login", data={"name": name, "password": password, **more})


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


@pytest.mark.parametrize("pasted", [f"{TOKEN} ", f" {TOKEN}\r\n", f"\u00a0{TOKEN}\t"])
def test_a_token_pasted_with_space_around_it_is_taken(pasted):
    assert client(token=TOKEN).post("/login", data={"token": pasted}).text == "staff"


def test_an_account_ends_the_open_door_and_the_token_still_works(site):
    assert client(Sessions(None, site)).get("/").status_code == 401
    assert client(Sessions(None, site)).post("/login", data={"token": ""}).status_code == 401
    assert client(Sessions(TOKEN, site)).get("/", params={"token": TOKEN}).headers["role"] == "administrator"
    assert log_in(client(Sessions(TOKEN, site)), " Ravi@Example.com").headers["role"] == "receptionist"


@pytest.mark.parametrize("form", [{"token": TOKEN}, {"name": "ZOË", "password": PASSWORD}])
def test_a_session_outlasts_a_restart_but_not_a_log_out_or_a_month(site, form, monkeypatch):
    staff, other = client(Sessions(TOKEN, site)), client(Sessions(TOKEN, site))
    cookie, kept = (one.post("/login", data=form) and one.cookies["usher8470"] for one in (staff, other))
    assert Sessions(TOKEN, site).user_of(cookie).role == "administrator"
    assert staff.post("/logout").status_code == 401
    restarted = Sessions(TOKEN, site)
    assert restarted.user_of(cookie) is None
    assert restarted.user_of(kept)
    monkeypatch.setattr("time.time", lambda: datetime.now().timestamp() + LASTS_S + 1)
    assert restarted.user_of(kept) is None


def test_a_session_follows_its_account(site):
    sessions, name = Sessions(TOKEN, site), "ravi@example.com"

    def user_after(cookie, change, *arguments):
        change(site, name, *arguments, TOKEN_HOLDER, NOW)
        sessions.refresh()
        return sessions.user_of(cookie)

    cookie = sessions.begin(name, PASSWORD)
    assert sessions.user_of(cookie.replace("ravi%40example.com", "zo%C3%AB")) is None
    assert user_after(cookie, accounts.change, "administrator", "").role == "administrator"
    assert user_after(cookie, accounts.change, "receptionist", "another password") is None
    cookie = sessions.begin(name, "another password")
    assert user_after(cookie, accounts.remove) is None
    assert user_after(cookie, accounts.add, "receptionist", "another password") is None
    assert Sessions("a token that has changed", site).user_of(sessions.begin_by_token(TOKEN)) is None
    assert {"Changed a role", "Changed a password", "Removed an account"} < {
        entry.action for entry in audit.entries(site, "ravi", 0, 10)
    }


def test_a_wrong_password_keeps_the_name_as_text_and_guessing_is_held_up(site):
    staff = client(Sessions(None, site))
    assert 'value="&#34;&gt;&lt;b&gt;"' in log_in(staff, '"><b>').text
    assert {log_in(staff, "zoë", PASSWORD.strip()).status_code for _ in range(MOST_TRIES)} == {401}
    assert log_in(staff, "Zoë").status_code == 429
    assert log_in(staff, "ravi@example.com").text == "staff"


def test_a_log_in_leads_to_the_page_that_was_asked_for_and_never_to_another_site(site):
    staff = client(Sessions(None, site))
    wanted = re.search(r'name="next" value="(.*?)"', staff.get("/history?q=1").text)[1]
    assert str(log_in(staff, "zoë", next=wanted).url) == "http://127.0.0.1:8470/history?q=1"
    for elsewhere in ("//elsewhere.example", "/\\elsewhere.example", "https://elsewhere.example"):
        assert str(log_in(staff, "zoë", next=elsewhere).url) == "http://127.0.0.1:8470/"


def test_passwords_are_salted_and_never_stored(site):
    with closing(connect(site.database)) as database:
        assert len({one.password_hash for one in accounts.listed(database).values()}) == 2
    assert not any(b"Tuesday" in path.read_bytes() for path in site.state.iterdir())


def test_each_wrong_field_of_an_account_is_named_and_one_administrator_always_stays(site):
    with pytest.raises(FormError) as refusal:
        accounts.add(site, "ZOË", "owner", "short", TOKEN_HOLDER, NOW)
    assert refusal.value.fields.keys() == {"name", "role", "password"}
    with pytest.raises(FormError, match="someone else"):
        accounts.change(site, "zoë", "receptionist", "", TOKEN_HOLDER, NOW)
    with pytest.raises(InputError, match="only administrator"):
        accounts.remove(site, "zoë", TOKEN_HOLDER, NOW)
