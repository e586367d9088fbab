"""Invitation codes and times of day, in digits or in words."""

import re
from collections.abc import Iterator, Sequence

from knowledge.understanding.words import Lexicon, Phrases, Word, alternatives


class Numbers:
    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        self._numbers = Phrases(alternatives(pair for one in lexicons for pair in enumerate(one.numbers)))
        self._doubles = Phrases((phrase, True) for one in lexicons for phrase in one.doubles)
        self._minutes = Phrases(pair for one in lexicons for pair in one.minutes.items())
        self._afternoon = Phrases((phrase, True) for one in lexicons for phrase in one.afternoon)

    def runs(self, words: Sequence[Word]) -> Iterator[tuple[range, str]]:
        """Numbers that follow one another, as their digits."""
        at = 0
        while at < len(words):
            start, end, digits = at, at, ""
            while at < len(words) and (found := self._digits(words, at)):
                at = end = found[0]
                digits += found[1]
                at += at < len(words) and words[at].text in ",."
            if digits:
                yield range(start, end), digits
            at = max(at, start + 1)

    def time(self, words: Sequence[Word], places: range) -> str:
        """As "14:30", or empty if those words are no time."""
        said = words[places.start : places.stop]
        offset, minutes = next(self._minutes.find(said), (range(0), 0))
        rest, numbers, at = [word for place, word in enumerate(said) if place not in offset], list[int](), 0
        while at < len(rest):
            found = self._numbers.at(rest, at)
            numbers += [found[1]] if found else map(int, re.findall(r"\d{1,4}", rest[at].text))
            at = found[0] if found else at + 1
        if numbers and numbers[0] >= 100:
            numbers = list(divmod(numbers[0], 100))
        hour, minute = (numbers or [0])[0], sum(numbers[1:3])
        if hour > 24 or minute > 59 or not (numbers or minutes >= 60):
            return ""
        around = [Word(re.sub(r"[\d:.]", "", word.text) or "0") for word in words[places.start : places.stop + 4]]
        hour += 12 * (0 < hour < 12 and any(self._afternoon.find(around)))
        return "{:02}:{:02}".format(*divmod((60 * hour + minute + minutes) % 1440, 60))

    def _digits(self, words: Sequence[Word], at: int) -> tuple[int, str] | None:
        if re.fullmatch(r"\d+(-\d+)*|\d+(\.\d+){2,}|\d{3,}\.\d+", words[at].text):
            return at + 1, "".join(str(int(digit)) for digit in words[at].text if digit.isdecimal())
        if found := self._numbers.at(words, at):
            return found[0], str(found[1])
        double = self._doubles.at(words, at)
        digit = self._digits(words, double[0]) if double and double[0] < len(words) else None
        return (digit[0], digit[1] * 2) if digit and len(digit[1]) == 1 else None
