"""The sentence model, and what is learned on it from the site's languages."""

from collections.abc import Iterator

from deploy.runtime.doctor import Finding
from deploy.site.folder import Site


def findings(site: Site) -> Iterator[Finding]:
    from deploy.services.understanding.site_words import site_words
    from knowledge.understanding.interpreter import Interpreter

    words = site_words(site)
    Interpreter(words)
    languages = ", ".join(dict.fromkeys(folder.name for folder in words.folders))
    yield Finding("understanding", True, f"The sentence model is ready, with examples in {languages}.")
