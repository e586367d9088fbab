"""What a meeting's title and location say, in English, German or French."""

import re
from dataclasses import dataclass

from perception.sources.calendars.people import ERASED, several
from perception.text import fold

_CANCELLED = re.compile(r"(cancell?ed( event)?|abgesagt(er termin)?|storniert|([ée]v[ée]nement )?annul[ée]+) ?:", re.I)
_FORWARDED = re.compile(r"^((fwd?|wg|tr|copy|kopie|copie|updated|aktualisiert) ?: ?)+", re.I)
_LABEL = r"visit(?:ors?|eurs?|euse|e)?|guests?|besuch(?:er(?:in)?)?|gast|gäste|invitée?s?"
_LABELLED = re.compile(rf"(?:\[(?:{_LABEL})\]:?|(?:{_LABEL})(?: ?:| [-\u2013\u2014] )) ?(.+)", re.I)
_WORDED = re.compile(rf"(?:{_LABEL}) (?:from |by |of |von |de |d['\u2019])?(.+)", re.I)
_TO_SEE = re.compile(
    r",? (?:(?:is )?(?:here |coming )?to (?:see|meet|visit)(?: with)?|(?:is )?visiting|visits|besucht|zu besuch bei"
    r"|(?:vient|pour) (?:voir|rencontrer)|rend visite à) "
    r"|(?:,| [-\u2013|])? \(?(?:host(?:ed by)?|gastgeber(?:in)?|hôte) ?[: ] ?",
    re.I,
)
_WITH = re.compile(r" (?:for|with|to|meeting(?: with)?|meets|seeing|bei|für|zu|mit|pour|chez|avec|-?>|\u2192) ")
_DASH = re.compile(r" [-\u2013\u2014|] ")
_AFTER_A_NAME = re.compile(
    r"(?: (?:from|of|at|in|on|re|about|for|um|am|im|wegen|à|[-\u2013\u2014|@]) |: |[,;]? \d)(?![^(]*\)).*"
)
_PARTICLES = {"de", "del", "della", "di", "da", "dos", "du", "la", "le", "van", "von", "der", "den", "ter", "bin", "al"}

_LINK = re.compile(r"\S+://.*|\b(?:[\w-]+\.)+(?:com|us|net|org|si|me|de|fr)/.*", re.I)
_MAP = re.compile(r"maps?\b|openstreetmap", re.I)
_ONLINE = re.compile(
    r"\b(teams|zoom|meet|hangouts?|webex|skype|jitsi|facetime|whereby|goto ?meeting|slack|online|virtu[ae]l\w*|remote"
    r"|(video|tele|web)(call|chat|meeting|conference|konferenz|anruf|phone|fon(at|isch)?|inar)?|tel|phone|call|dial"
    r"|telko|anruf|visio(conference)?|en ligne|a distance|distanciel|appel)\b"
)
_FILLER = re.compile(
    r"\b(microsoft|ms|google|cisco|meeting|conference|besprechung|konferenz|reunion|huddle|for business|join|link|lien"
    r"|via|per|par|on|by|over|sur|und|and|or|oder|et|ou|in|at|only|the|see|below|to follow|tbc"
    r"|details|instructions|description|invit(e|ation)|folgt|a suivre|\d+)\b"
)
_SECRET = re.compile(
    r"\b(meeting[- ]id|pin|pass(code|word|wort)|pwd?|kenncode|code)\b ?[:=]? ?\S*\d.*|pass\w+:.*", re.I
)
_DIAL_IN = re.compile(r"\b(meeting[- ]id|id|pin|pass(code|word|wort)|pwd?|kenncode|code)\b.*|\+\d[\d ()-]{6,}", re.I)
_BETWEEN_PLACES = re.compile(r"([;|,()]| [/+&-] | (?:and|or|und|oder|et|ou) )")


@dataclass(frozen=True)
class Titled:
    visitors: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    is_sure: bool = False
    """That these are the hosts: "Visitor: … to see" says so, and "with" may not."""


def is_cancelled(title: str) -> bool:
    return bool(_CANCELLED.match(title))


def titled(title: str) -> Titled:
    """Whom a title such as "Visitor: Li Wei to see Grace Okafor" names. Without the label, it must name both."""
    title = _FORWARDED.sub("", title[:300])
    labelled, worded = _LABELLED.match(title), _WORDED.match(title)
    text = found[1] if (found := labelled or worded) else title
    link = _TO_SEE.search(text) or ((_WITH.search(text) or _DASH.search(text)) if found else None)
    guests, rest = (text[: link.start()], text[link.end() :]) if link else (text, "")
    visitors = tuple(one for one in map(_trimmed, several(guests)) if one not in ("", ERASED))
    is_sure = bool(labelled and link and link.re is _TO_SEE)
    hosts = (
        re.sub(r"^(\S+ [^,]+),.*", r"\1", one).split(" (")[0].rstrip(")")
        for one in several(_trimmed(rest), surname_first=True)
    )
    least = 1 if found and link and link.re is not _DASH else 2
    named = tuple(one for one in hosts if one and (is_sure or _is_name(one, least)))
    if not labelled and not (named and all(_is_name(one, 2) for one in visitors)):
        return Titled()
    return Titled(visitors, named, is_sure)


def _trimmed(name: str) -> str:
    return _AFTER_A_NAME.sub("", name).strip(" ,.")


def _is_name(text: str, least: int) -> bool:
    words = [word for word in text.split(" (")[0].split() if word not in _PARTICLES]
    return least <= len(words) <= 5 and not any(word.islower() or re.search(r"\d", word) for word in words)


def room_in(location: str) -> str | None:
    """The place to say aloud, or None if the meeting is only online. A link may hold a password, and never stays."""
    pieces = _BETWEEN_PLACES.split(location)
    if not any(map(_is_online, pieces[::2])):
        return _SECRET.sub("", _LINK.sub("", location.split(";")[0])).strip(" ,(-")
    rooms = (piece for piece in pieces[::2] if _names_a_place(piece) or re.fullmatch(r" ?\d[\d.-]{0,4} ?", piece))
    return next(map(_bare, rooms), None)


def _is_online(piece: str) -> bool:
    if link := _LINK.search(piece):
        return not _MAP.search(link[0])
    return bool(_ONLINE.search(fold(piece))) and not _names_a_place(piece)


def _names_a_place(piece: str) -> bool:
    return bool(_FILLER.sub("", _ONLINE.sub("", fold(_bare(piece)))).strip())


def _bare(piece: str) -> str:
    return _DIAL_IN.sub("", _LINK.sub("", piece)).strip(" :-")
