"""What an answer to "Are you all right?" amounts to.

The interpreter knows answers to offers and read-backs, in which "I'm fine" is a no. Here only plain words of
reassurance count, since to misjudge a cry for help costs far more than a needless alert.
"""

import re
from typing import Literal

from behaviours.config import TreeConfig
from perception.percepts.speech import Meaning
from perception.text import fold

Answer = Literal["all right", "needs help", "unclear"]


def _pattern(config: TreeConfig, *keys: str) -> str:
    """Any entry of those phrases, the longest first."""
    entries = {fold(entry) for key in keys for entry in config.phrases[key].split(";")} - {""}
    return rf"\b(?:{'|'.join(sorted(entries, key=lambda entry: (-len(entry), entry))) or '(?!)'})\b"


def _languages(config: TreeConfig) -> list[TreeConfig]:
    return [config.in_language(code) for code in config.spoken]


def _beside_reassurance(text: str, config: TreeConfig) -> tuple[bool, str]:
    """Whether the words reassure, and what else they say. A question, such as a passer-by's, does not."""
    rest, found = re.subn(_pattern(config, "fall_listen.reassuring", "fall.all_right"), "", fold(text))
    agreeing = _pattern(config, "fall_listen.agreeing")
    # "OK" and "I am" also begin sentences that answer nothing, so they must stand alone.
    alone = re.match(agreeing, rest) and not re.sub(f"{agreeing}|{_pattern(config, 'fall_listen.asides')}| ", "", rest)
    return bool(found or alone) and "?" not in text, "" if alone and not _worries(rest, config) else rest


def _worries(words: str, config: TreeConfig) -> bool:
    return bool(re.search(_pattern(config, "fall_listen.worrying", "fall.help"), words))


def is_only_reassurance(text: str, config: TreeConfig) -> bool:
    """As "I fell, but I am not hurt" is, which would otherwise be taken for the report of an injury."""
    for local in _languages(config):
        reassures, rest = _beside_reassurance(text, local)
        ends_well = not re.search(rf"{_pattern(local, 'fall_listen.worrying')}$", rest)
        others = _pattern(local, "fall_listen.asides", "fall_listen.agreeing")
        if reassures and ends_well and not re.sub(f"{others}| ", "", rest):
            return True
    return False


def judge(meaning: Meaning, config: TreeConfig) -> Answer:
    text = meaning.heard.text
    if is_only_reassurance(text, config):
        return "all right"
    readings = [(*_beside_reassurance(text, local), local) for local in _languages(config)]
    # A word of one language may be a worry in another, so the one that reassures is the one to go by.
    reassuring = [reading for reading in readings if reading[0]]
    if any(_worries(rest, local) for _, rest, local in reassuring or readings):
        return "needs help"
    first = fold(text).partition(" ")[0]
    says_yes = any(first == fold(local.phrases["choice.yes"]).partition(" ")[0] for *_, local in readings)
    if reassuring or (says_yes and "?" not in text):
        return "all right"
    return "needs help" if meaning.intent in ("no", "human") else "unclear"
