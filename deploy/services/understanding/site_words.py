"""What the interpreter is told of a site."""

from pathlib import Path

import behaviours
from behaviours.config import default_phrases, listed
from deploy.site.folder import Site
from knowledge.understanding.interpreter import SiteWords

SHIPPED = Path(behaviours.__file__).with_name("languages")
_LABELS = {"leaving": "sign_out", "help": "human", "my_room": "my_meeting", "goodbye": "finished"}
"""Where a phrase's key is not the examples' label."""


def example_folders(site: Path | None = None) -> list[Path]:
    """The shipped languages, then those in the site's own `languages` folder."""
    roots = [SHIPPED, site / "languages"] if site else [SHIPPED]
    return [folder for root in roots for folder in sorted(root.glob("[a-z]*")) if folder.is_dir()]


def site_words(site: Site) -> SiteWords:
    defaults, words, buttons = default_phrases(), {}, {}
    for key, text in site.phrases.items():
        table, _, name = key.partition(".")
        if table == "words" and text != defaults.get(key):
            words[_LABELS.get(name, name)] = [one for one in listed(text) if one not in listed(defaults.get(key, ""))]
        elif table == "choice" and name != "prompt":
            buttons[text] = _LABELS.get(name, name)
    topics = {topic.title: (topic.answer, *topic.words) for topic in site.settings.reception.topics}
    return SiteWords(example_folders(site.folder), topics=topics, words=words, buttons=buttons)
