"""Which of the open visits belongs to someone who is leaving, or has come back to the desk."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from knowledge.receiving.directory import LEAD, NEAR, SURE, VISITOR_ALONE, Claim, Directory, Match, code_of
from knowledge.receiving.names import NameIndex, has_surname_of, is_same, likeness, sorted_words, words_of
from knowledge.receiving.visits import LoggedVisit
from perception.percepts.objects import BADGE_DIGITS, is_badge_code
from perception.sources.calendars.appointment import Appointment

DAY_S = 86_400


def badge_code(entry: LoggedVisit) -> str:
    """Made of the visit's secret, so that nobody can work it out from the names, nor the host's link from it."""
    digest = hashlib.sha256(f"badge {entry.token}".encode()).digest()
    return f"{int.from_bytes(digest) % 10**BADGE_DIGITS:0{BADGE_DIGITS}}"


def find_leaver(
    claim: Claim, not_left: Sequence[LoggedVisit], directory: Directory, now: datetime
) -> LoggedVisit | Literal["host", "unknown visitor"]:
    """ "host" where only their host's name could tell two visits apart. Nothing is guessed at."""
    if is_badge_code(claim.code):
        return next((entry for entry in not_left if badge_code(entry) == claim.code), "unknown visitor")
    fits = _invited(claim, not_left, directory, now) if claim.code else _named(claim.name, not_left)
    if claim.host and not claim.code:
        # "I'm leaving for lunch" names no host, so only a colleague's name can rule out the one visit that fits.
        fits = _hosted_by(claim.host, fits) or ([] if len(fits) > 1 or directory.recipient(claim.host) else fits)
    fits = [entry for entry in fits if now.timestamp() - entry.arrived.timestamp() < DAY_S] or fits
    if len({(sorted_words(entry.visitor), sorted_words(entry.host)) for entry in fits}) == 1:
        return fits[-1]
    return "host" if not claim.host and len({entry.host for entry in fits}) > 1 else "unknown visitor"


def _named(name: str, entries: Sequence[LoggedVisit]) -> list[LoggedVisit]:
    found = NameIndex(entry.visitor for entry in entries).search(name, alone=VISITOR_ALONE)
    return _best([(fit, at) for fit, at in found if has_surname_of(name, entries[at].visitor)], entries, SURE)


def _hosted_by(host: str, entries: Sequence[LoggedVisit]) -> list[LoggedVisit]:
    found = [(likeness(words_of(host), words_of(entry.host)), place) for place, entry in enumerate(entries)]
    return _best(found, entries, NEAR)


def _best(found: Sequence[tuple[float, int]], entries: Sequence[LoggedVisit], least: float) -> list[LoggedVisit]:
    """Those that fit exactly, or else those too close to the best to be ruled out. Oldest first."""
    best = max((score for score, _ in found), default=0.0)
    places = [place for score, place in found if best >= least and (score == 1 if best == 1 else score > best - LEAD)]
    return [entries[place] for place in sorted(places)]


def _invited(claim: Claim, entries: Sequence[LoggedVisit], directory: Directory, now: datetime) -> list[LoggedVisit]:
    """The directory holds only today's codes, so that of an earlier day is worked out from the visit."""
    if isinstance(invited := directory.find(claim, now), Match):
        theirs = [entry for entry in entries if is_same(entry.visitor, invited.visitor)]
        exactly = [entry for entry in theirs if entry.host_key == invited.host_key]
        return exactly or [entry for entry in theirs if entry.due == invited.due]
    return [one for one in entries if one.due and code_of(Appointment(one.visitor, one.host, one.due)) == claim.code]
