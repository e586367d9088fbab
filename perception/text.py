"""Text in the one form in which it is compared."""

import re

from anyascii import anyascii

_APOSTROPHES, _MARKS = re.compile(r"['`]"), re.compile(r"[^a-z0-9]+")


def fold(text: str) -> str:
    """Lower-case ASCII words with single spaces: "Seán O'Neill-Ruiz" becomes "sean oneill ruiz"."""
    plain = text if text.isascii() else anyascii(text)
    return _MARKS.sub(" ", _APOSTROPHES.sub("", plain.lower())).strip()
