import unicodedata

import pytest

from knowledge.storage.redaction import Redactor


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("Ann Lee", "ANN  LEE"),
        ("Ann Lee", "Lee, Ann"),
        ("Ann Lee", "a n n l e e"),
        ("Ann Lee", "annlee92@example.org"),
        ("Dr Ann Lee", "ann.lee+work@example.org"),
        ("Ann Marie Lee", "Ann Lee"),
        ("Sean ONeill", "Seán O\u2019Neill"),
        ("Jörg Müller", "Joerg Mueller"),
        ("Zoe Brun", unicodedata.normalize("NFD", "Zoë Brün")),
        ("Ivan Petrov", "Иван Петров"),
        ("李伟", "李伟"),
    ],
)
def test_a_full_name_goes_however_it_is_written(name, written):
    assert Redactor(name).anywhere(f"Hello ({written}), sit down.") == "Hello ([erased]), sit down."


def test_a_name_goes_from_a_script_without_spaces():
    assert Redactor("李伟").anywhere("我是李伟来见王") == "我是[erased]来见王"


@pytest.mark.parametrize("text", ["Joann Leeds", "Mary Ann Lee", "Ann Lee-Smith", "Leeann Jones", "Bob Lee, Ann Cole"])
def test_other_people_stay(text):
    person = Redactor("Ann Lee", ["Mary Ann Lee", "Ann Lee-Smith", "Bob Lee", "Ann Cole"])
    assert (person.is_named_in(text), person.anywhere(text)) == (False, text)


def test_half_a_name_goes_only_from_their_own_visit_and_never_from_their_hosts_name():
    person, text = Redactor("Tom Baker", ["Tom Bell"]), "So Baker, B A K R, or Tom, for Tom Bell, on 07700 900123"
    assert person.anywhere(text) == text
    assert person.in_their_visit(text) == "So [erased], [erased], or [erased], for Tom Bell, on [erased]"


def test_a_slip_is_theirs_unless_it_fits_someone_else_as_well():
    person = Redactor("Tom Bull", ["Tom Bell"])
    assert [person.is_them(name) for name in ("Tom Bul", "Tom Bel", "Tom Ball", "Tim Hall")] == [True] + [False] * 3


def test_their_words_go_where_an_alert_quotes_them():
    person = Redactor("Ann Lee")
    person.quotes["help, it is Ann"] = "help, it is [erased]"
    assert person.anywhere('Heard: "help, it is Ann". Ask Ann.') == 'Heard: "help, it is [erased]". Ask Ann.'


@pytest.mark.parametrize("text", ["I'm Eve Moran, even so", "Ms Moran, even so"])
def test_a_common_word_beside_the_name_is_not_taken_for_part_of_it(text):
    person = Redactor("Eve Moran")
    assert person.is_named_in(text)
    assert person.in_their_visit("It is even here") == "It is even here"


def test_a_title_and_surname_go_from_others_words_unless_someone_else_bears_it():
    found = [Redactor("Eve Moran", others).anywhere("I'm with Dr. Moran") for others in ([], ["Al Moran"])]
    assert found == ["I'm with Dr. [erased]", "I'm with Dr. Moran"]
