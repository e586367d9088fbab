"""Turning a recording into a scenario that identifies nobody. Only what is named here is carried over."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

import tomlkit

from behaviours.commands.office import HostReplied
from behaviours.commands.robot import RobotState
from behaviours.config import TreeConfig
from behaviours.emergency.reports import Acknowledged, AllClear, EndEvacuation, Evacuate
from behaviours.kiosk.screens import OnScreen
from behaviours.perceiving.robot import StaffStop
from behaviours.receiving.visit import Touched
from behaviours.wizard.operator import CutShort, Direct, HoldDecisions, TakeOver, Verdict
from deploy.scenarios.actor import LINE_S, RECOGNISED_S
from deploy.scenarios.anonymous_site import FIRST_MONDAY, settings_of, site_text
from deploy.scenarios.pseudonyms import Pseudonyms
from deploy.scenarios.recorded import Happenings
from deploy.scenarios.script import MOST_VISITORS
from deploy.scenarios.tracks import TimedStep, movements, place_of
from deploy.site.editing import inline
from knowledge.explanations.vocabulary import vocabulary
from knowledge.receiving.directory import Claim, Match, Namesakes, code_of
from perception.errors import InputError
from perception.percepts.base import Input
from perception.percepts.objects import CodeShown, Things
from perception.percepts.people import Cues, Engagement, Fall, Gesture
from perception.percepts.speech import LONGEST_UTTERANCE, Heard, Meaning
from perception.sources.calendars.appointment import Appointment

Step = dict[str, Any]
SHORTEST_TRACK_S = 1.0
CHATTER = "And then we went out for lunch."
"""In place of talk that was not for the desk."""
_ACTS = {"bowing": "bow", "clapping": "clap", "handshaking": "handshake", "waving": "wave"}
_ACTS |= {"punching": "punch", "slapping": "slap", "frontkicking": "kick"}
HEADING = """\
# Made from a recording. Names, numbers, the date and every unusual word have been replaced.
# Read it before you share it: ordinary words can still tell something about a person.
# It expects what the robot did then. Change that to what it should have done, and it is a test.
"""


class Conversion:
    def __init__(self, happened: Happenings, config: TreeConfig) -> None:
        self._happened, self._config = happened, config
        self._shift = timedelta(weeks=(FIRST_MONDAY - happened.began.date()).days // 7 + bool(happened.began.weekday()))
        meanings, claims = happened.received(Meaning), [claim for claim, _ in happened.findings]
        meanings += [one.meaning for one in happened.received(OnScreen) if one.meaning]
        said: list[Meaning | Claim] = [*meanings, *claims]
        self._names = Pseudonyms(
            [name for one in happened.matches for name in (one.visitor, one.host)],
            [name for one in said for name in (one.name, one.host, one.company)],
            [config.model_dump_json(), *(one.text for one in happened.received(Heard))],
        )
        self._robot = RobotState()
        self.left_out: set[str] = set()
        """What the scenario lacks, in words."""
        firsts = (track[0] for track in happened.tracks.values())
        if any(one.t - happened.start < SHORTEST_TRACK_S and one.engagement is Engagement.ENGAGED for one in firsts):
            self.left_out.add("the start of a visit that was under way; give --since a time when the desk was free")

    def toml(self) -> str:
        scripts, happened = self._scripts(), self._happened
        tracks = {id_: track for id_, track in happened.tracks.items() if id_ in scripts}
        if not any(scripts.values()) or len(tracks) > MOST_VISITORS:
            cause = f"more than {MOST_VISITORS} people come by" if tracks else "nobody comes or speaks"
            raise InputError(f"{cause} in that part of the recording; choose another with --since and --until.")
        times = [*(one.start for steps in scripts.values() for one in steps), *(one[0].t for one in tracks.values())]
        start, last = max(happened.start, min(times) - 1), max(one.end for steps in scripts.values() for one in steps)
        starts = self._moved(happened.began + timedelta(seconds=start - happened.start))
        end = max([last, *(t for t, _ in happened.decisions)])
        linger = round(min(happened.end, end + 2) - last + 1, 1)
        head = {"description": "Made from a recording.", "starts": starts, "linger": max(linger, 1.0)}
        settings = settings_of(self._config, self._names)
        if any(one.source == "camera" for one in happened.received(Cues)):
            settings["vision"] = {"read_faces": True}
        tables = head | {"settings": settings} | self._lists()
        parts = [HEADING, tomlkit.dumps(tables)]
        for number, (id_, track) in enumerate(tracks.items(), 1):
            fields = {"name": f"visitor {number}", "arrives": round(track[0].t - start, 1)}
            fields["enters_at"] = place_of(track[0])
            parts.append(_table("[[visitor]]", fields, _in_order(scripts[id_], track[0].t)))
        if scripts[None]:
            parts.append(_table("[staff]", {}, _in_order(scripts[None], start)))
        counts = Counter(one.action for _, one in happened.decisions if _is_notable(one.action))
        parts += [_table("[[expect]]", {"action": action, "times": times}) for action, times in counts.items()]
        return "\n".join(parts)

    def _moved(self, when: datetime) -> datetime:
        """To the same weekday and time in another week."""
        return when.astimezone(self._happened.began.tzinfo).replace(tzinfo=None, microsecond=0) + self._shift

    def _lists(self) -> dict[str, Any]:
        """As much of the staff list, the calendar and the log as the office was seen to use."""
        happened, name = self._happened, self._names.name
        hosts = {one.host_key or one.host: {"name": name(one.host)} for one in happened.matches if one.host}
        colleagues = list(hosts.values())
        for claim, finding in dict.fromkeys(happened.findings):
            if claim.host and (finding == "host" or isinstance(finding, Namesakes)):
                colleagues += self._namesakes(name(claim.host), finding, colleagues)
        booked = [
            {"visitor": name(one.visitor), "host": name(one.host), "start": self._moved(one.due)}
            | ({"room": site_text(one.room, self._names)} if one.room else {})
            for one in happened.matches
            if one.due
        ]
        inside = [{"visitor": name(one.visitor), "host": name(one.host)} for one in happened.inside_before]
        lists = {
            "colleague": colleagues or [{"name": f"{self._names.fresh(is_first=True)} {self._names.fresh()}"}],
            "appointment": booked,
        }
        return lists | ({"signed_in": inside} if inside else {})

    def _namesakes(self, asked: str, finding: object, known: list[dict[str, str]]) -> list[dict[str, str]]:
        fitting = [one for one in known if set(asked.lower().split()) <= set(one["name"].lower().split())]
        added = [{"name": asked if " " in asked else f"{asked} {self._names.fresh()}"} for _ in range(2 - len(fitting))]
        for one, department in zip([*fitting, *added], getattr(finding, "departments", ()), strict=False):
            one["department"] = self._names.text(department)
        return added

    def _scripts(self) -> dict[int | None, list[TimedStep]]:
        """By person, and under None the staff's."""
        happened, scripts = self._happened, defaultdict[int | None, list[TimedStep]](list)
        gestures = {(one.person, one.start): one for one in happened.received(Gesture)}
        for one in gestures.values():
            if one.label in _ACTS and one.person in happened.tracks:
                scripts[one.person].append(TimedStep(one.start - 0.3, one.end, {"do": _ACTS[one.label]}))
        for t, message in happened.inputs:
            for person, step in self._steps(t, message):
                scripts[person if happened.in_view(person, step.start) else None].append(step)
        for person, track in happened.tracks.items():
            if scripts.get(person) or track[-1].t - track[0].t >= SHORTEST_TRACK_S:
                scripts[person] += self._bodily(person, scripts[person])
        notable = [(t, one) for t, one in happened.decisions if _is_notable(one.action)]
        for t, decision in notable:
            if happened.in_view(decision.person, t) and decision.person in scripts:
                scripts[decision.person].append(TimedStep(t, t, {"expect": decision.action}))
        # The staff act after whatever the robot last did, however long its words take on another robot.
        due: dict[str, float] = {}
        for step in sorted(scripts[None], key=lambda step: step.start):
            due.update([(one.action, t) for t, one in notable if t < step.start][-1:])
        scripts[None] += [TimedStep(t, t, {"expect": one.action}) for t, one in notable if t <= due.get(one.action, -1)]
        return scripts

    def _bodily(self, person: int, others: list[TimedStep]) -> list[TimedStep]:
        track, falls = self._happened.tracks[person], {}
        for t, one in self._happened.inputs:
            if isinstance(one, Fall) and one.person == person:
                falls[one.start] = t - 2.5 if one.risen else float("inf")
        steps = [TimedStep(start - 0.3, start + 0.7, {"fall": True}) for start in falls]
        steps += [TimedStep(t, t + 2.5, {"stand": True}) for t in falls.values() if t < float("inf")]
        # A head moves in a bow, a kick or a fall, and the feet do not.
        busy = [(one.start, one.end + 1) for one in others if "do" in one.step]
        busy += [(start - 1, end + 3.5) for start, end in falls.items()]
        steps += movements([one for one in track if not any(a < one.t < b for a, b in busy)] or track[:1])
        is_lost = self._happened.end - track[-1].t > SHORTEST_TRACK_S
        last = max([track[-1].t, *(one.end for one in (*steps, *others))])
        return [*steps, TimedStep(last, last + 1e-3, {"vanish": True} if is_lost else {"wait": 0})]

    def _steps(self, t: float, message: Input) -> Iterator[tuple[int | None, TimedStep]]:
        if isinstance(message, Heard) and not message.screen:
            speaker = self._happened.speaker(message, t)
            line = self._line(t, message, self._happened.meaning_of(message, t))
            # A line takes no time without a body.
            yield speaker, replace(line, start=t) if speaker is None else line
        elif isinstance(message, OnScreen) and message.meaning:
            yield None, self._line(t, replace(message.meaning.heard, screen=message.screen), message.meaning)
        else:
            yield from ((None, TimedStep(t, t, step)) for step in self._events(message))

    def _events(self, message: Input) -> Iterator[Step]:
        kind = {"type": type(message).__name__}
        match message:
            case StaffStop(held):
                yield {"stop": held}
            case RobotState(linked=True):
                before, self._robot = self._robot, message
                for verb, name in ("touch_head", "head_touched"), ("hot", "hot"):
                    if getattr(message, name) != getattr(before, name):
                        yield {verb: getattr(message, name)}
                if message.battery is not None and abs(message.battery - (before.battery or 100)) >= 1:
                    yield {"battery": round(message.battery)}
            case Touched() | AllClear() | Acknowledged() | EndEvacuation() | CutShort():
                yield {"send": kind}
            case Evacuate(drill):
                yield {"send": kind | {"drill": drill}}
            # A mannequin leans by itself, as it comes and goes.
            case Cues(names) if shown := [name for name in names if not name.startswith("lean")]:
                yield {"send": kind | {"names": shown}}
            case CodeShown(code):
                yield {"send": kind | {"code": self._code(code)}}
            case HostReplied(visit, answer):
                if visit in (visits := self._happened.visits):
                    earlier = len(self._happened.inside_before)
                    yield {"send": kind | {"visit": earlier + visits.index(visit) + 1, "answer": answer}}
                else:
                    self.left_out.add("a host's answer about an earlier visit")
            case Direct(direction):
                words = {"say": self._names.text(direction.say)} if direction.say else {}
                yield {"robot": direction.model_dump(mode="json", exclude_defaults=True) | words}
            case TakeOver(taken):
                yield {"take_over": taken}
            case HoldDecisions(decisions):
                yield {"hold": list(decisions)}
            case Verdict(decision, _, approved):
                yield {"approve" if approved else "decline": decision}
            case Things(things) if things:
                self.left_out.add("the things and hands on the desk")

    def _line(self, t: float, heard: Heard, meaning: Meaning) -> TimedStep:
        text = self._words(heard, meaning)[:LONGEST_UTTERANCE]
        if heard.is_typed:
            where = {"field": self._names.text(heard.field), "screen": self._names.name(heard.screen)}
            fields = {"type": "Heard", "text": text, "source": heard.source}
            return TimedStep(t, t, {"send": fields | {name: value for name, value in where.items() if value}})
        step: Step = {"say": text.replace("…", ",")}
        start = t - LINE_S - RECOGNISED_S
        if self._happened.was_speaking(start):
            step["interrupt"] = True
        if heard.confidence < 1:
            step["confidence"] = round(heard.confidence, 3)
        if heard.listed is not None:
            step["listed"] = list(map(self._names.name, heard.listed))
        return TimedStep(start, t + 0.2, step)

    def _words(self, heard: Heard, meaning: Meaning) -> str:
        names = self._names
        if meaning.code:
            return " ".join(code) if (code := self._code(meaning.code)) and not heard.is_typed else code
        if heard.field not in ("", "kind"):
            return names.name(heard.text)
        if meaning.spelt:
            return names.spelt(meaning.name or meaning.host)
        if meaning.is_chatter and meaning.intent == "none" and not meaning.rival:
            return CHATTER
        return names.text(heard.text, (meaning.name, meaning.host, meaning.company), has_time=bool(meaning.time))

    def _code(self, code: str) -> str:
        """One that opened an appointment opens its stand-in."""
        name = self._names.name
        for claim, found in self._happened.findings:
            if claim.code == code and isinstance(found, Match) and found.due:
                return code_of(Appointment(name(found.visitor), name(found.host), self._moved(found.due)))
        return name(code)


def _is_notable(action: str) -> bool:
    """A decision of Usher's own that a visitor would notice, and that does not turn on a split second."""
    wording = vocabulary().decisions.get(action)
    return wording is not None and "Minor" not in wording.classes


def _in_order(steps: list[TimedStep], start: float) -> Iterator[Step]:
    """With the waits between them. A decision that was taken during a line is left to the counts at the end."""
    lines = [one for one in steps if "say" in one.step]
    for one in sorted(steps, key=lambda one: (one.start, "expect" in one.step)):
        gap = round(one.start - start, 1)
        if "expect" in one.step:
            if any(line.start <= one.start < line.end - 0.21 for line in lines):
                continue
            yield one.step | ({"within": round(gap + 20)} if gap > 10 else {})
        else:
            if gap > 0.1:
                yield {"wait": min(gap, 86_400)}
            if "wait" not in one.step:
                yield one.step
        start = max(start + (one.end - one.start) * (gap < 0 and "expect" not in one.step), one.end)


def _table(heading: str, fields: dict[str, Any], steps: Iterator[Step] | None = None) -> str:
    lines = [heading, *(f"{name} = {inline(value).as_string()}" for name, value in fields.items())]
    if steps is not None:
        lines += ["steps = [", *(f"    {{ {inline(step).as_string()[1:-1]} }}," for step in steps), "]"]
    return "\n".join(lines) + "\n"
