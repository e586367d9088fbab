import pytest

from perception.speech.names import Names, with_listed_names
from tests.perception.speech.scripted import Opinion

MEETINGS = [("Aisha Nair", "Tom Bell"), ("Javier Calmann", "Mei Sato"), ("Zoë Vogt", "Mei Sato")]
NAMES = Names([visitor for visitor, _ in MEETINGS], ["Tom Bell", "Mei Sato", "Theresa Frye"], MEETINGS)


def listed(said, written="", cost=0.0, names=NAMES, earlier=()):
    return with_listed_names(Opinion({written: -1.0 - cost, said: -1.0}), said, names, earlier)


def test_a_misspelt_name_that_fits_the_sound_is_written_as_it_is_listed():
    assert listed("I'm Asian Air.", "I'm Aisha Nair.", 2.0) == ("I'm Aisha Nair.", ("Aisha Nair",))


@pytest.mark.parametrize(("said", "name"), [("Javier Kalman", "Javier Calmann"), ("Zoe Vogt", "Zoë Vogt")])
def test_spellings_that_sound_alike_are_the_same_name(said, name):
    assert listed(said) == (name, (name,))


@pytest.mark.parametrize(("host", "is_listed"), [("", False), (" to see Mei Sato", False), (" to see Tom Bell", True)])
def test_a_doubtful_name_counts_only_beside_its_own_host(host, is_listed):
    assert ("Aisha Nair" in listed(f"Asha Nair{host}", f"Aisha Nair{host}", 5.0)[1]) == is_listed


def test_the_host_may_have_been_named_before():
    assert listed("Asha Nair", "Aisha Nair", 5.0, earlier=["Tom Bell"])[1] == ("Aisha Nair",)


def test_a_near_namesake_keeps_their_own_name_even_beside_the_right_host():
    said = "Anika Nair to see Tom Bell"
    assert listed(said, "Aisha Nair to see Tom Bell", 12.0) == (said, ("Tom Bell",))


def test_of_two_visitors_who_fit_alike_neither_is_chosen():
    assert listed("Ana Ruiz", names=Names(["Ana Ruiz", "Anna Ruiz"]))[1] == ()


@pytest.mark.parametrize("said", ["There's a fire.", "Z O E V O G T"])
def test_ordinary_words_and_spellings_are_left_alone(said):
    assert listed(said, "Theresa Frye.", 6.0) == (said, ())


def test_a_visitors_own_host_is_tried_however_it_was_misheard():
    assert listed("Zoë Vogt to see Macy Otto", "Zoë Vogt to see Mei Sato", 11.0)[1] == ("Zoë Vogt", "Mei Sato")


@pytest.mark.parametrize(
    ("cost", "host", "text"), [(2, "Mei Sato", "V O G T"), (6, "Mei Sato", "V O G D"), (2, "Tom Bell", "V O G D")]
)
def test_a_doubtful_letter_is_settled_by_whom_the_host_expects(cost, host, text):
    assert listed("V O G D", "V O G T", cost, earlier=[host])[0] == text
