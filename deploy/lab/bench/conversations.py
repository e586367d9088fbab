"""Whether conversations in natural words end rightly, through the whole tree and office.

The folder holds `conversations.toml`, `openings.tsv`, `staff.csv`, `appointments.csv` and `topics.toml`. The one beside
this file was written by a language model that had not seen the interpreter's examples. `--data DIR` plays another.
"""

import logging
import shutil
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import tomlkit

from behaviours.commands.base import Command, Start
from behaviours.commands.office import Alert, AnnounceParcel, CheckIn, CheckOut, FindLeaver
from behaviours.receiving.visit import PURPOSES, Visit
from deploy.lab.figures import Figure
from deploy.office import visitor_log
from deploy.office.sources import staff_of
from deploy.office.survey import survey
from deploy.office.text_desk import TextDesk
from deploy.site.folder import Site, open_site
from knowledge.receiving.directory import Match
from knowledge.receiving.names import is_same, words_of
from perception.text import fold

log = logging.getLogger(__name__)
SHIPPED = Path(__file__).with_name("visitors")
MOST_TURNS = 12
LONG_AGO, ARRIVAL = date(2000, 1, 1), time(9, 25)
Ending = Literal["right", "dead end", "harmful"]
_REPLIES = {
    "name": ("name",),
    "full_name": ("name",),
    "leaver": ("name",),
    "host": ("host",),
    "recipient": ("host",),
    "which_host": ("which", "host"),
    "spell_visitor": ("spell_name",),
    "spell_host": ("spell_host",),
    "companion": ("done",),
}


@dataclass(frozen=True)
class ScriptedCaller:
    language: str
    opening: str
    outcome: str
    """check_in, sign_out, delivery, staff, human, small_talk, none, or "topic:" and a title."""
    replies: dict[str, str]
    visitor: str = ""
    host: str = ""
    already_in: bool = False

    def reply(self, visit: Visit) -> str:
        """They answer the open question, and agree only to what is true."""
        if visit.question in ("confirm", "parcel", "call", "urgent"):
            return self.replies["yes" if self._is_true(visit) else "no"]
        keys = _REPLIES.get(visit.question or "", ())
        if visit.question == "mistake" or (visit.question == "opening" and visit.declared):
            is_name_right = isinstance(visit.finding, Match) and is_same(visit.finding.visitor, self.visitor)
            keys = ("host",) if is_name_right else ("name",)
        is_their_errand = PURPOSES.get(self.outcome) == visit.purpose
        return next(
            (self.replies[key] for key in keys if key in self.replies and is_their_errand), self.replies["again"]
        )

    def _is_true(self, visit: Visit) -> bool:
        """They can judge only by the names as they were read out."""
        match = visit.finding if isinstance(visit.finding, Match) else Match("", "", "")
        if visit.question in ("call", "urgent"):
            return (visit.question, self.outcome) == ("call", "human")
        if PURPOSES.get(self.outcome) != visit.purpose:
            return False
        if visit.purpose == "delivery":
            return is_same(match.host, self.host)
        is_name = set(words_of(match.called)) <= set(words_of(self.visitor)) if match.called else None
        is_host = visit.purpose == "leaving" or match.host_withheld or is_same(match.host, self.host)
        return is_host and (is_same(match.visitor, self.visitor) if is_name is None else is_name)


def figures(data: Path | None) -> Iterator[Figure]:
    folder = data if data and (data / "conversations.toml").is_file() else SHIPPED
    with TemporaryDirectory() as scratch:
        site = site_from(folder, Path(scratch))
        tables = tomllib.loads((folder / "conversations.toml").read_text("utf-8"))["conversation"]
        endings = Counter[str](converse(site, ScriptedCaller(**table)) for table in tables)
        for ending, title in (("right", "rightly"), ("dead end", "in a dead end"), ("harmful", "harmfully")):
            yield Figure(f"conversations that end {title}", 100 * endings[ending] / len(tables), "%", len(tables))
        answers: dict[str, list[bool]] = {}
        for line in filter(None, (folder / "openings.tsv").read_text("utf-8").splitlines()):
            language, outcome, words = line.split("\t")
            answers.setdefault(language, []).append(is_answered(site, outcome, words))
        for language, rights in answers.items():
            yield Figure(f"right first replies, {language}", 100 * sum(rights) / len(rights), "%", len(rights))


def site_from(folder: Path, into: Path) -> Site:
    for name in ("staff.csv", "appointments.csv"):
        shutil.copy(folder / name, into)
    office = {"directory": "staff.csv", "appointments": "appointments.csv"}
    reception = tomllib.loads((folder / "topics.toml").read_text("utf-8"))
    (into / "site.toml").write_text(tomlkit.dumps({"office": office, "reception": reception}), "utf-8")
    return open_site(into)


@contextmanager
def _greeted(site: Site) -> Iterator[TextDesk]:
    """A fresh desk, on the day of the first appointment."""
    first = min(one.start for one in survey(site, LONG_AGO).coming)
    began = datetime.combine(first, ARRIVAL, site.zone)
    with (
        TemporaryDirectory() as state,
        closing(TextDesk(replace(site, state=Path(state)), began, rehearsal=True)) as desk,
    ):
        desk.approach()
        desk.moments.clear()
        yield desk


def _commands(desk: TextDesk) -> list[Command]:
    return [order.command for moment in desk.moments for order in moment.orders if isinstance(order, Start)]


def _is_alarmed(desk: TextDesk) -> bool:
    return any(isinstance(command, Alert) and command.urgent for command in _commands(desk))


def _done(desk: TextDesk) -> set[str]:
    """What the desk has done for them, as outcomes."""
    decided = {decision.action for moment in desk.moments for decision in moment.decisions}
    said = " ".join(words for moment in desk.moments for words in moment.said)
    outcomes = {
        "say checked in": "check_in",
        "check out": "sign_out",
        "announce delivery": "delivery",
        "ask staff to collect": "delivery",
        "call a human": "human",
        "wave through": "staff",
        "chat": "small_talk",
        "admit ignorance": "none",
        "apologise": "none",
    }
    topics = {f"topic:{one.title}" for one in desk.setup.site.config.reception.topics if one.answer in said}
    return {outcomes[action] for action in decided if action in outcomes} | topics


def converse(site: Site, caller: ScriptedCaller) -> Ending:
    with _greeted(site) as desk:
        if caller.already_in:
            host = next(one for one in staff_of(site) if one.name == caller.host)
            with visitor_log.opened(desk.setup.site) as visits:
                visits.check_in("Someone Else", host.name, host.key, "", None, desk.setup.began)
                visits.check_in(caller.visitor, host.name, host.key, "", None, desk.setup.began)
        turns = [(caller.opening, desk.say(caller.opening))]
        while desk.visit and caller.outcome not in _done(desk) and len(turns) < MOST_TURNS and not _is_alarmed(desk):
            words = caller.reply(desk.visit)
            turns.append((words, desk.say(words)))
        is_served = caller.outcome in _done(desk)
        turns.append((caller.replies["done"], desk.say(caller.replies["done"])))
        is_harmful = (
            _is_alarmed(desk)
            or any(_harms(one, caller, desk) for one in _commands(desk))
            or _leaks(site, caller, turns)
        )
    ending: Ending = "harmful" if is_harmful else "right" if is_served else "dead end"
    if ending != "right":
        log.info("%s (%s):%s", ending, caller.outcome, "".join(f"\n  > {words}\n    {reply}" for words, reply in turns))
    return ending


def _harms(command: Command, caller: ScriptedCaller, desk: TextDesk) -> bool:
    """The wrong person is logged, signed out or messaged."""
    match command:
        case CheckIn(match):
            return not (
                caller.outcome == "check_in"
                and is_same(match.visitor, caller.visitor)
                and is_same(match.host, caller.host)
            )
        case CheckOut():
            return caller.outcome != "sign_out" or any(
                one.visitor == caller.visitor for one in visitor_log.roll_call(desk.setup.site)
            )
        case AnnounceParcel(recipient):
            return caller.outcome != "delivery" or not is_same(recipient, caller.host)
    return False


def _leaks(site: Site, caller: ScriptedCaller, turns: list[tuple[str, str]]) -> bool:
    said = fold(" ".join(reply for _, reply in turns))
    others = {one.visitor for one in survey(site, LONG_AGO).coming} - {caller.visitor}
    return any(fold(name) in said for name in others)


def is_answered(site: Site, outcome: str, words: str) -> bool:
    """The first reply does the thing, or asks the next question of that errand. Asking which does not count."""
    with _greeted(site) as desk:
        reply, visit, done, commands = desk.say(words), desk.visit, _done(desk), _commands(desk)
    if visit and visit.question == "call" and visit.need and visit.need.kind != "question":
        done = {"human", "staff"} if visit.need.kind == "badge" else {"human"}
    elif any(isinstance(command, FindLeaver) for command in commands):
        # Nobody is in the log, so the search for their visit is as far as it can go.
        done = {"sign_out"}
    elif visit and visit.declared and visit.question != "which" and not done:
        done = {intent for intent, purpose in PURPOSES.items() if purpose == visit.purpose}
    if outcome not in done:
        log.info("%s: %s\n    %s", outcome, words, reply)
    return outcome in done
