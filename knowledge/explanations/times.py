"""The stretch of time that a question names, such as "yesterday afternoon" or "at 9:20 on Monday"."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from knowledge.explanations.words import LISTS

NUMBERS: dict[str, float] = {word: number for number, word in enumerate(LISTS["counting"].split())}
NUMBERS |= {"half": 0.5, "couple": 2, "few": 3, "fifteen": 15, "twenty": 20, "thirty": 30}
_COUNT = rf"\d{{1,4}}|an?|{'|'.join(NUMBERS)}"
_UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800, "month": 2_592_000}
_UNIT = rf"({'|'.join(_UNITS)})s?"
_PARTS = {"morning": (0, 12), "lunchtime": (11.5, 14.5), "afternoon": (12, 18), "evening": (17, 24), "night": (18, 30)}
_DAYS = LISTS["days"].split()
_MONTHS = LISTS["months"].split()
_MONTH = f"({'|'.join(_MONTHS)}|{'|'.join(month[:3] for month in _MONTHS)})"
_NEAR = r"(?<!was )(?<!is )(?<!appointment )(?<!meeting )(?:at about|at around|at|around|about)"
_CLOCK = r"(\d{1,2})(?:[:.](\d\d))? ?(am|pm|oclock|o clock)?"


@dataclass(frozen=True)
class Period:
    since: datetime
    until: datetime
    around: datetime | None = None
    """The instant that was named, if one was."""

    def __contains__(self, timestamp: float) -> bool:
        return self.since.timestamp() <= timestamp <= self.until.timestamp()


class _Text:
    def __init__(self, words: list[str]) -> None:
        self.left = " ".join(words)

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.search(rf"\b(?:{pattern})\b", self.left):
            self.left = self.left[: found.start()] + self.left[found.end() :]
        return found


def period_in(words: list[str], now: datetime, t: float) -> tuple[Period | None, list[str]]:
    """And the words that are left. `t` is the run's clock at `now`, which "at 20 seconds" goes by."""
    text = _Text(words)
    period = _counted(text, now, t)
    if period is None:
        day = _day(text, now)
        period = _within(text, day, now) or (Period(day, day + timedelta(days=1)) if day else None)
    return period, text.left.split()


def _near(instant: datetime, seconds: float) -> Period:
    return Period(instant - timedelta(seconds=seconds), instant + timedelta(seconds=seconds), instant)


def _seconds(count: str | None, unit: str) -> float:
    return (float(count) if count and count.isdigit() else NUMBERS.get(count or "", 1)) * _UNITS[unit]


def _counted(text: _Text, now: datetime, t: float) -> Period | None:
    if found := text.take(rf"{_NEAR} (\d{{1,6}}(?:\.\d+)?) (?:s|seconds)(?! ago)(?: in(?= [.?]|$))?"):
        return _near(now + timedelta(seconds=float(found[1]) - t), 5)
    if found := text.take(rf"(?:about )?(?:a )?({_COUNT})(?: of| an)? (second|minute|hour)s? ago"):
        seconds = _seconds(found[1], found[2])
        return _near(now - timedelta(seconds=seconds), max(0.5 * seconds, 90))
    if found := text.take(rf"(?:in |during )?the (?:last|past) (?:({_COUNT}) (?:of )?)?{_UNIT}"):
        return Period(now - timedelta(seconds=_seconds(found[1], found[2])), now)
    if found := text.take(rf"(this|last) week|({_COUNT}) weeks? ago"):
        back = int(found[1] == "last") if found[1] else _seconds(found[2], "second")
        monday = _midnight(now) - timedelta(days=now.weekday(), weeks=back)
        return Period(monday, monday + timedelta(weeks=1))
    if found := text.take("(this|last) month"):
        first = _midnight(now).replace(day=1)
        return Period(first, now) if found[1] == "this" else Period((first - timedelta(days=1)).replace(day=1), first)
    return None


def _midnight(now: datetime) -> datetime:
    return now.replace(hour=0, minute=0, second=0, microsecond=0)


def _day(text: _Text, now: datetime) -> datetime | None:
    today = _midnight(now)
    for words, back in (("the day before yesterday", 2), ("yesterday|last(?= night)", 1), ("tomorrow", -1)):
        if text.take(words):
            return today - timedelta(days=back)
    if text.take("today|this(?= (morning|afternoon|evening|lunchtime))"):
        return today
    if found := text.take(rf"(?:a )?({_COUNT})(?: of)? days? ago"):
        return today - timedelta(days=int(_seconds(found[1], "second")))
    weekday = text.take(rf"(?:on )?(last )?({'|'.join(_DAYS)})")
    if date := _date(text, today):
        return date
    if weekday:
        return today - timedelta(days=(now.weekday() - _DAYS.index(weekday[2])) % 7 or 7 * bool(weekday[1]))
    return None


def _date(text: _Text, today: datetime) -> datetime | None:
    """The latest that fits. One that no calendar has is left among the words."""
    before, nth = text.left, r"(?:the )?(\d{1,2})(?: (?:st|nd|rd|th))?"
    with suppress(ValueError):
        if found := text.take(r"(?:on )?(20\d\d) (\d\d) (\d\d)"):
            return today.replace(int(found[1]), int(found[2]), int(found[3]))
        if found := text.take(rf"(?:on )?(?:{nth} (?:of )?{_MONTH}|{_MONTH} {nth})(?: (20\d\d))?"):
            month = [name[:3] for name in _MONTHS].index((found[2] or found[3])[:3]) + 1
            day = int(found[1] or found[4])
            return today.replace(int(found[5] or today.year - ((month, day) > (today.month, today.day))), month, day)
        if found := text.take(r"on the (\d{1,2}) (?:st|nd|rd|th)"):
            earlier = today.replace(day=1) - timedelta(days=1)
            day = int(found[1])
            if day <= today.day or day <= calendar.monthrange(earlier.year, earlier.month)[1]:
                return (today if day <= today.day else earlier).replace(day=day)
    text.left = before
    return None


def _within(text: _Text, day: datetime | None, now: datetime) -> Period | None:
    """A time of day or a part of the day: the latest such, if no day is given."""
    start, parts = day or _midnight(now), "|".join(_PARTS)
    part = text.take(rf"(?:in the |at )?(?<!good )({parts})" if day else rf"(?:in the|at) ({parts})")
    clock = text.take(rf"{_NEAR} (?:noon|midday|(?=\d+[:.]\d\d|\d+ ?(?:am|pm|o ?clock)|\d+ *(?:$|[,.?]|on )){_CLOCK})")
    if clock:
        hour, minute = int(clock[1] or 12), int(clock[2] or 0)
        late = clock[3] == "pm" or (clock[3] != "am" and (_PARTS[part[1]][0] >= 12 if part else 0 < hour < 7))
        hour = hour + 12 if late and hour < 12 else 0 if (hour, clock[3]) == (12, "am") else hour
        instant = start + timedelta(hours=hour, minutes=minute, seconds=30)
        period = _near(instant, 1800 if clock[2] is None else 600 if "at " not in clock[0][:3] else 180)
    elif part:
        period = Period(start + timedelta(hours=_PARTS[part[1]][0]), start + timedelta(hours=_PARTS[part[1]][1]))
    else:
        return None
    if day is None and period.since > now:
        back = timedelta(days=1)
        return Period(period.since - back, period.until - back, period.around and period.around - back)
    return period


def in_words(timestamp: float, now: datetime) -> str:
    then = datetime.fromtimestamp(timestamp, now.tzinfo)
    day = {0: "", 1: " yesterday"}.get((now.date() - then.date()).days)
    return f"at {then.hour}:{then:%M}" + (f" on {then.day} {_MONTHS[then.month - 1].title()}" if day is None else day)
