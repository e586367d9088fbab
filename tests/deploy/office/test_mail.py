"""One message to one address, against a real mail server on loopback."""

import asyncio
import random
import string
from urllib.parse import quote

import pytest

from deploy.office import delivery
from deploy.office import mail as mailer
from deploy.office.delivery import check, check_server, deliver
from deploy.office.mail import Letter
from deploy.office.mail_url import read_mail_url
from deploy.office.settings import OfficeSettings
from perception.errors import InputError


def hello():
    return Letter("Zoë is at reception", "First line.\n.\n.A line with a dot.")


@pytest.mark.parametrize(
    "address",
    ["mary.d'arcy-o'hara@example.org", "a+b=c&d/e%41@example.org", "x!y#z~@sub.example.org", "zoë@example.org"],
)
def test_mail_goes_to_exactly_the_address_given(mail, address):
    assert deliver(address, OfficeSettings(mail=mail.address), hello()) is None
    (sent,) = mail.to(address)
    assert (sent["Subject"], sent.get_content().splitlines()) == (hello().title, hello().text.splitlines())


@pytest.mark.parametrize(
    "address", ["mary o hara@example.org", "a@example.org\r\nRCPT TO:<b@example.org>", "a@b@c.org"]
)
def test_no_piece_of_an_address_is_taken_for_the_whole(mail, address):
    assert deliver(address, OfficeSettings(mail=mail.address), hello()).permanent
    assert not mail.envelopes


def test_staff_addresses_of_every_form_are_kept_whole(mail):
    server = f"mailto://127.0.0.1:{mail.port}"
    forms = (
        "Security <o'dea@example.org>",
        f"{server}/o'dea@example.org?from=d@example.com",
        f"{mail.address}&to=o'dea@example.org",
    )
    office = OfficeSettings(mail=mail.address, staff=forms)
    assert [deliver(one, office, hello()) for one in delivery.staff(office)] == [None] * 3
    assert len(mail.to("o'dea@example.org")) == 3


@pytest.mark.parametrize("password", ["a+b c", "x[y]z", "p@ss/w#rd?", "100%", "a:b&c=d;", "pässwörd"])
@pytest.mark.parametrize("written", [str, lambda text: quote(text, safe="")])
def test_a_password_arrives_as_it_was_meant(mail, password, written):
    address = f"mailto://desk@example.com:{written(password)}@127.0.0.1:{mail.port}?from=desk+lobby@example.com"
    assert deliver("tom@example.org", OfficeSettings(mail=address), hello()) is None
    assert (mail.logins, mail.envelopes[0].mail_from) == ([("desk@example.com", password)], "desk+lobby@example.com")


def test_any_password_is_read_whole_or_refused_and_never_goes_to_another_host():
    rng, refused = random.Random(0), 0
    for _ in range(3000):
        password = "".join(rng.choices(string.punctuation.replace("%", "") + "ab1 ", k=rng.randint(1, 14)))
        for written in (password, quote(password, safe="")):
            try:
                url = read_mail_url(f"mailtos://desk:{written}@smtp.example.com:587?from=desk@example.com")
            except ValueError:
                assert written == password
                refused += 1
            else:
                assert (url.host, url.port, url.password) == ("smtp.example.com", 587, password)
    assert refused < 15


def test_a_password_given_as_an_option_keeps_its_plus():
    assert read_mail_url("mailtos://example.com?user=desk&pass=a+b&smtp=smtp.example.com").password == "a+b"


@pytest.mark.parametrize(
    "address",
    [
        "mailtos://desk:hunter2@smtp.example.com:58x?from=desk@example.com",
        "mailtos://desk:hunter2@smtp.example.com?form=desk@example.com",
        "mailtos://desk:hunter2@evil.example/x@smtp.example.com",
        "mailtos://smtp.example.com?user=desk&pass=x&hunter2",
        "desk:hunter2@smtp.example.com",
    ],
)
def test_a_server_that_cannot_be_made_out_is_refused_at_the_start_without_its_password(site_with, address):
    with pytest.raises(InputError, match=r"office\.mail") as refusal:
        site_with(f'mail = "{address}"')
    assert "hunter2" not in str(refusal.value)


def test_the_answer_to_the_data_is_awaited_far_longer_than_any_other(mail, monkeypatch):
    monkeypatch.setattr(mailer, "ANSWER_S", 1.0)
    mail.on_data = lambda _: asyncio.sleep(1.3)
    assert deliver("tom@example.org", OfficeSettings(mail=mail.address), hello()) is None


def test_a_check_names_the_cause_and_sends_nothing(mail):
    office = OfficeSettings(mail=mail.address)
    mail.refuse = {"gone@example.org": "550 No such user", "new@example.org": "450 Greylisted"}.get
    assert (check_server(office), check("tom@example.org", office)) == (None, None)
    failures = [check(f"{name}@example.org", office) for name in ("gone", "new")]
    assert [(one.permanent, one.cause.partition("(")[2]) for one in failures] == [
        (True, "550 No such user)"),
        (False, "450 Greylisted)"),
    ]
    locked_out = check_server(OfficeSettings(mail=f"mailto://stranger:hunter2@127.0.0.1:{mail.port}"))
    assert (locked_out.cause, locked_out.permanent) == ("the mail server refused the user or the password (535)", False)
    assert not mail.envelopes
