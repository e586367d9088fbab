"""Text made fit for iSpeak, which pastes it into a shell command and cannot be interrupted."""

import re
import textwrap
import unicodedata

PIECE = 60
"""The most characters that iSpeak gets at a time: about four seconds, which is how long a hush can take."""
_PUNCTUATION = ".,:!?'-%@/+€£¿¡"
_SPELT = str.maketrans({"\N{RIGHT SINGLE QUOTATION MARK}": "'", ";": ",", "&": " and ", "\N{EM DASH}": ", "})


def pieces(text: str) -> tuple[str, ...]:
    """Short runs of words, cut between sentences where possible, with nothing that a shell or synthesiser obeys."""
    text = re.sub(r"\$(\d+(?:[.,]\d+)*)", r"\1 dollars", unicodedata.normalize("NFC", text)).translate(_SPELT)
    plain = "".join(c if unicodedata.category(c)[0] in "LMN" or c in _PUNCTUATION else " " for c in text)
    # Three letters before a full stop, so that "Dr. Bell" stays together.
    sentences = re.split(r"(?<=[!?]) |(?<=\d\.) |(?<=\w{3}\.)(?<!Mrs\.)(?<!Prof\.) ", " ".join(plain.split()))
    lines = (line for sentence in sentences for line in _clauses(sentence))
    # `echo` takes a leading dash for an option.
    return tuple(line.lstrip("- ") for line in lines if any(map(str.isalnum, line)))


def _clauses(sentence: str) -> list[str]:
    clauses = re.split(r"(?<=[,:]) ", sentence) if len(sentence) > PIECE else [sentence]
    return [line for clause in clauses for line in textwrap.wrap(clause, PIECE, break_on_hyphens=False)]
