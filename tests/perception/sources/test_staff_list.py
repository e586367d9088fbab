import pytest

from perception.sources.calendars.appointment import Notes
from perception.sources.staff_list import Colleague, read_staff

TOM = Colleague("Tom Bell", "tom@example.com")


@pytest.mark.parametrize(
    "text",
    [
        "userPrincipalName,displayName,mail,userType,accountEnabled\n"
        "tom@example.com,Tom Bell,,Member,True\n"
        "eve_acme.test#EXT#@example.onmicrosoft.com,Eve Stone,eve@acme.test,Guest,True\n"
        "bo@example.com,Bo Li,bo@example.com,Member,False",
        "Display name,User principal name,Block credential\nTom Bell,tom@example.com,False\n"
        "Eve Stone,eve_acme.test#EXT#@example.onmicrosoft.com,False\nBo Li,bo@example.com,True",
        "First Name [Required],Last Name [Required],Email Address [Required],Status [READ ONLY]\n"
        "Tom,Bell,tom@example.com,Active\nBo,Li,bo@example.com,Suspended",
        "Anzeigename;E-Mail;Benutzertyp;Konto aktiviert\nTom Bell;tom@example.com;Mitglied;WAHR\n"
        "Eve Stone;eve@acme.test;Gast;WAHR\nBo Li;bo@example.com;Mitglied;FALSCH",
    ],
)
def test_guest_accounts_and_leavers_are_not_staff(text):
    assert read_staff(text.encode(), "staff", notes := Notes()) == [TOM]
    assert notes.leavers == [("Bo Li", "bo@example.com")]


@pytest.mark.parametrize(
    ("cell", "address"),
    [
        ("a.o'neil-d\u2019arcy@example.com", "a.o'neil-d'arcy@example.com"),
        ("Sean <sean@example.com>", "sean@example.com"),
        ("SMTP:sean@example.com; s@example.org", "sean@example.com"),
        ("sean o neil@example.com", ""),
        ("https://hooks.example.com/hush", ""),
    ],
)
def test_an_address_is_taken_whole_or_not_at_all(cell, address):
    assert read_staff(f"Name,Email\nSean,{cell}\n".encode(), "staff", notes := Notes())[0].email == address
    assert len(notes.warnings) == (not address)
    assert "hush" not in str(notes.warnings)


@pytest.mark.parametrize("row", ['"Bo Li,bo@example.com', f"B{'o' * 3000},bo@example.com"], ids=len)
def test_a_bad_row_costs_only_itself(row):
    assert read_staff(f"Name,Email\n{row}\nTom Bell,tom@example.com\n".encode(), "staff", notes := Notes()) == [TOM]
    assert "row 2" in notes.warnings[0]
