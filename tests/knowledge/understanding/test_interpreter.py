from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deploy.services.understanding.site_words import example_folders
from knowledge.understanding.examples import read_examples
from knowledge.understanding.interpreter import Interpreter, SiteWords
from perception.percepts.speech import Heard
from perception.sources.calendars.appointment import Appointment
from perception.sources.staff_list import Colleague
from perception.text import fold

TOPICS = {
    "Toilets": ["Second door on the left."],
    "Bike shed": ["Bicycles go in the cage behind the building."],
    "Elm Room": ["The Elm Room is upstairs."],
    "Larch Room": ["The Larch Room is on my right."],
    "Observatory": ["Our telescope can be seen on Fridays.", "the dome"],
}
OWN = {"delivery": ["blue folder run"], "emergency": ["code purple"], "yes": ["righto matey"], "filler": ["the"]}
STAFF = [
    Colleague("Sam Okoye", department="Sales"),
    Colleague("Sam Lindt", department="Engineering"),
    Colleague("Dawn Hall", department="Human Resources"),
]
LABELS = [
    ("check_in", "I believe Mrs Adeyemi will be expecting me shortly"),
    ("check_in.contractor", "I'm the plumber, I've come to repair the toilets"),
    ("check_in.interview", "Ich habe heute mein Bewerbungsgespräch bei Ihnen"),
    ("sign_out", "That's my visit done, would you sign me out"),
    ("sign_out", "I'm Pia Lund and I'd like to sign out"),
    ("delivery.food", "Two curries and a naan for Dawn"),
    ("delivery.signature", "J'ai un recommandé, il me faut une signature"),
    ("staff.badge", "I'm an employee but my pass is in my other jacket"),
    ("human", "No offence, but I'd rather deal with a person"),
    ("human.access", "I'm partially sighted and that screen is no use to me"),
    ("human.waiting", "Twenty-five minutes now and still no sign of her"),
    ("my_meeting", "Remind me which room my meeting's in"),
    ("small_talk.recording", "Is that camera taking pictures of me?"),
    ("small_talk.who", "Sag mal, bist du eigentlich eine Maschine?"),
    ("why", "Why did you just wave at me?"),
    ("language.fr", "On pourrait continuer en français ?"),
    ("none", "Who composed the Moonlight Sonata?"),
    ("none", "Wie lange muss ein Gulasch schmoren?"),
]
EMERGENCIES = [
    ("medical", "The man by the door has slumped over and won't wake"),
    ("fire", "Aus der Teeküche kommt dicker schwarzer Qualm"),
    ("trapped", "Ma collègue est bloquée dans l'ascenseur entre deux étages"),
    ("threat", "Good morning, I'm here for Sam Okoye at ten. That man behind me has a knife"),
    ("fire", "I see a fire"),
]


@pytest.fixture(scope="module")
def hear():
    words = SiteWords(example_folders(), ("en",), TOPICS, OWN, {"Ring": "human"}, {"Sternwarte": "Observatory"})
    interpreter = Interpreter(words)
    interpreter.know(STAFF, [Appointment("Will Early", "Dawn Hall", datetime(2027, 1, 4, tzinfo=UTC))])

    def hear(text, asking="opening", source="console", confidence=1.0):
        return interpreter.interpret(Heard(text, source, confidence), asking)

    return hear


def test_these_sentences_are_not_among_the_examples():
    examples = {fold(one.text) for folder in example_folders() for one in read_examples(folder)}
    assert examples.isdisjoint(fold(text) for _, text in (*LABELS, *EMERGENCIES))


@pytest.mark.parametrize(("label", "text"), LABELS)
def test_an_errand_is_understood_in_any_words(hear, label, text):
    assert hear(text).label == label


@pytest.mark.parametrize("asking", ["opening", "confirm", "name", "spelling", "code"])
def test_an_emergency_is_heard_under_any_question(hear, asking):
    assert [hear(text, asking).label for _, text in EMERGENCIES] == [f"emergency.{kind}" for kind, _ in EMERGENCIES]


@pytest.mark.parametrize(
    "text", ["These new shoes are killing me", "Ich möchte zu Frau Brand", "Je viens pour la formation incendie"]
)
def test_talk_that_resembles_an_emergency_alerts_nobody(hear, text):
    assert hear(text).intent != "emergency"


@pytest.mark.parametrize("transcript", ["Are it bruise?", "A yellow ledgeman.", "A Kai's urine."])
def test_a_misheard_name_that_sounds_alarming_is_asked_about(hear, transcript):
    meaning = hear(transcript, "name", "microphone", 0.45)
    assert meaning.intent != "emergency" and meaning.rival.startswith("emergency")


def test_a_report_in_place_of_a_name_is_never_lost_however_badly_it_is_heard(hear):
    assert all(hear(text, "name", "microphone", 0.9).intent == "emergency" for _, text in EMERGENCIES)
    faint = [hear(text, "name", "microphone", 0.3) for _, text in EMERGENCIES]
    assert all(one.intent == "emergency" or one.rival.startswith("emergency") for one in faint)
    assert hear("The kitchen is on fire", "name", "microphone", 0.3).intent == "emergency"


@pytest.mark.parametrize(
    ("asking", "text", "fields"),
    [
        ("opening", "Kindly tell Mr Haas that Dr Ifeoma Nwosu is downstairs", {"name": "Ifeoma Nwosu", "host": "Haas"}),
        ("opening", "this is pia lund sam okoye is expecting me", {"name": "Pia Lund", "host": "Sam Okoye"}),
        ("opening", "Will Young, to see Sam Okoye.", {"name": "Will Young", "host": "Sam Okoye"}),
        ("opening", "I'm May Price, here to see Sam Okoye", {"name": "May Price", "host": "Sam Okoye"}),
        ("opening", "Will Sam be long?", {"name": ""}),
        pytest.param(
            *("opening", "will early for dawn hall", {"name": "Will Early", "host": "Dawn Hall"}),
            marks=pytest.mark.xfail(reason="an unlisted name of everyday words, in lower case, may lose a word"),
        ),
        ("opening", "Guten Morgen, ich heiße Jörn Tietz", {"name": "Jörn Tietz", "host": "", "language": "de"}),
        ("opening", "Je suis attendue par M. D'Amato à 14h30", {"host": "D'Amato", "time": "14:30", "language": "fr"}),
        ("opening", "Ich habe einen Termin in der Personalabteilung", {"department": "Human Resources", "name": ""}),
        ("opening", "I'm Pia Lund from Norvex, to see Sam", {"name": "Pia Lund", "company": "Norvex", "host": "Sam"}),
        ("opening", "I'm here to see Sam Lindt, I mean Sam Okoye", {"name": "", "host": "Sam Okoye"}),
        ("opening", "Pia Lund and Ivo Marek, to see Dawn", {"name": "Pia Lund", "host": "Dawn", "group": True}),
        ("opening", "My invitation says 4410 2297", {"code": "44102297"}),
        ("name", "Oh Jiwon", {"name": "Oh Jiwon", "language": ""}),
        ("name", "Hi Tran", {"name": "Hi Tran", "intent": "check_in"}),
        ("name", "Ana Luisa De La Torre Del Valle Soto", {"name": "Ana Luisa De La Torre Del Valle Soto"}),
        ("host", "Herr von Thun", {"host": "von Thun", "name": ""}),
        ("host", "sales", {"department": "Sales", "host": "", "intent": "check_in"}),
        ("host", "He's an engineer, I believe", {"department": "Engineering", "host": ""}),
        ("host", "not the one in Sales", {"department": ""}),
        ("name", "ngozi jerckson", {"intent": "check_in", "rival": ""}),
        ("host", "Hall", {"intent": "check_in", "host": "Hall"}),
        ("name", "nö", {"name": ""}),
        ("host", "I've no idea what his surname is", {"intent": "unsure", "host": ""}),
        ("spelling", "Y A T E S", {"name": "Yates", "spelt": True, "intent": "check_in"}),
        ("spelling", "F I R E", {"name": "Fire", "intent": "check_in"}),
        ("code", "oh, it's double four one oh", {"code": "4410"}),
        ("confirm", "No, I'm seeing Sam Lindt", {"label": "no.correction", "host": "Sam Lindt", "name": ""}),
        ("confirm", "Yes. And where can I put my bicycle?", {"intent": "yes", "topic": "Bike shed"}),
    ],
)
def test_details_are_found_in_any_order(hear, asking, text, fields):
    meaning = hear(text, asking)
    assert {name: getattr(meaning, name) for name in fields} == fields


@pytest.mark.parametrize("text", ["Spot on, cheers", "Ja, das haut hin", "Oui, pas de souci", "no problem, yes"])
def test_a_yes_is_understood(hear, text):
    assert hear(text, "confirm").intent == "yes"


@pytest.mark.parametrize("asking", ["confirm", "offer", "more"])
def test_no_answer_with_a_negation_or_a_doubt_is_a_yes(hear, asking):
    texts = ["Yes, well, not exactly", "Perfect, but the host is wrong", "Ja, stimmt nicht", "oui enfin pas vraiment"]
    assert "yes" not in [hear(text, asking).intent for text in texts]


@pytest.mark.parametrize("text", ["That's correct?", "IT", "Engineering", "so", "Oh, I see", "Goal."])
def test_a_question_or_a_stray_word_is_no_yes(hear, text):
    assert hear(text, "confirm").intent != "yes"


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Toilets", "Could you point me to the ladies?"),
        ("Bike shed", "Wo kann ich mein Fahrrad anschließen?"),
        ("Observatory", "Est-ce qu'on peut voir le télescope ?"),
        ("Observatory", "Which way is the dome?"),
        ("Observatory", "Sternwarte"),
        ("Larch Room", "Ich suche den Raum Larch"),
        ("", "Where's the Cedar Room?"),
        ("", "Is there a cash machine near here?"),
    ],
)
def test_a_topic_needs_only_a_title_and_an_answer(hear, title, text):
    assert (hear(text).intent, hear(text).topic) == ("topic", title)


def test_a_sites_own_words_and_buttons_count(hear):
    assert hear("Just the blue folder run").intent == "delivery"
    assert hear("Righto matey", "confirm").intent == "yes"
    assert hear("I think we have a code purple in the lobby").intent == "emergency"
    assert hear("Ring").intent == "human"


@pytest.mark.parametrize(
    "text",
    [
        "",
        " ?! ",
        "\N{THUMBS UP SIGN}",
        "qwrtp sdfgh",
        "I want to sign out. " * 40,
        "ich möchte please voir the Chef où est he",
    ],
)
def test_empty_long_mixed_and_senseless_input_means_nothing(hear, text):
    meaning = hear(text)
    assert (meaning.intent, meaning.name, meaning.host) == ("none", "", "")


def test_an_emergency_at_the_end_of_an_overlong_text_is_heard(hear):
    assert hear("I have a meeting upstairs. " * 40 + "The kitchen is on fire!").label == "emergency.fire"


@given(
    st.text(max_size=30)
    | st.lists(st.sampled_from([*"ab,.'-&٣²", "double", "as in", "Dr", "7", "half", "Sam"])).map(" ".join),
    st.sampled_from(["opening", "confirm", "host", "spelling", "code"]),
)
def test_any_text_has_a_meaning(hear, text, asking):
    meaning = hear(text, asking)
    assert meaning.heard.text == text
    assert meaning.code.isascii() and (meaning.code.isdecimal() or not meaning.code)
