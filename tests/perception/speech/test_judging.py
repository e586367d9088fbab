import pytest

from perception.speech.grammar import ASIDE, STRANGER, AlignedWord, Names, Word, judged

NAMES = Names(("Ana",), ("Tom", "Mei"), frozenset({("ana", "tom")}))
ROLES = {"Ana": "{visitor}", "Tom": "{host}", "Mei": "{host}", "Zed": STRANGER, "maybe": ASIDE}


@pytest.mark.parametrize(
    ("sentence", "name_margin", "known_host", "heard"),
    [
        ("i'm Ana to see Tom", -18, "", "i'm Ana to see Tom"),
        ("i'm Ana to see Mei", 0, "", "to see Mei"),
        ("i'm Zed to see Tom", 0, "", "to see Tom"),
        ("i'm Ana to see Zed", 0, "", "i'm Ana"),
        ("i'm Ana", -18, "", ""),
        ("i'm Ana", -18, "Tom", "i'm Ana"),
        ("i'm Ana", 0, "Mei", ""),
        ("maybe", 0, "", ""),
    ],
)
def test_a_visitors_name_is_believed_only_where_it_cannot_well_be_a_strangers(sentence, name_margin, known_host, heard):
    stretches = [
        AlignedWord(Word(word.lower(), word, ROLES.get(word, "")), 30, 4800 * n, 30 * name_margin * (word == "Ana"))
        for n, word in enumerate(sentence.split(), 1)
    ]
    assert judged(stretches, NAMES, known_host).text == heard
