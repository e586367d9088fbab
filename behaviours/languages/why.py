"""Why-questions in other languages. The explainer reads and writes only English."""

from behaviours.config import TreeConfig, default_phrases, listed
from behaviours.languages.texts import ENGLISH
from perception.text import fold


def in_english(question: str, config: TreeConfig) -> str:
    """Its gist, from the glossary of that config's language. One whose form is not listed there stays as it is."""
    words = f" {fold(question)} "

    def glosses(table: str) -> list[str]:
        return [
            english
            for key, english in default_phrases().items()
            if key.startswith(table) and any(_occurs(entry, words) for entry in listed(config.phrases[key]))
        ]

    forms = [] if config.spoken[0] == ENGLISH else glosses("why_form.")
    if not forms:
        return question
    subject = glosses("why_subject.")
    return " ".join([forms[0], *subject]) if forms[0] == default_phrases()["why_form.why"] else forms[0]


def _occurs(entry: str, words: str) -> bool:
    return f" {fold(entry)}{'' if entry.endswith('*') else ' '}" in words
