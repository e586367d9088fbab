"""Tells the events of a run from its moments: who each decision was for, what was said with it, and about what."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import permutations

from babel import Locale

from behaviours.commands.base import Start
from behaviours.commands.office import Alert
from behaviours.commands.robot import Say
from behaviours.config import BLANK, TreeConfig
from behaviours.imitation.arranging import JOB
from behaviours.kiosk.screens import SCREENS, Conversation, board_of
from behaviours.leaves.stock import HALTED_BY
from behaviours.nonverbal.offer import OFFER
from behaviours.receiving.visit import VISIT
from knowledge.explanations.answers import GESTURE, Voice, listed
from knowledge.explanations.case import EXPLAIN
from knowledge.explanations.events import MATCH, SEE, Event, Record, Visitor
from knowledge.explanations.lexicon import MOVEMENT
from knowledge.explanations.vocabulary import SAY, vocabulary
from knowledge.explanations.words import plain, stems
from knowledge.gestures import ontology
from knowledge.reasons.facts import Fact
from knowledge.reasons.records import MOST_TRACES, Decision
from perception.percepts.people import Gesture
from perception.percepts.speech import Heard
from trees.engine.moment import Moment
from trees.engine.visitors import Visitors
from trees.screens import screen_of

HEARD_FOR_S = 3.0
"""How long a visitor's words count towards what the robot decides."""
RECENT = 40
"""Words and alerts are put down to one of the last so many events."""
AGAIN_WITHIN_S, REPEATED_S = 120.0, 60.0
_SPOKEN_TABLES = ("ask", "visit", "news", "offer", "helping", "imitating")
"""Of the phrases whose blanks tell a decision's particulars."""
OTHER_LANGUAGE, UNSPOKEN = "speak their language", "keep to the screen"
_DETAILS = ("host", "thing", "room", "time", "goal")


@lru_cache(maxsize=1024)
def _pattern(phrase: str) -> re.Pattern[str]:
    """It finds the phrase from the start of a sentence, with a group for each blank."""
    parts = BLANK.split(phrase.strip())
    blank = r"((?:(?:\b(?:Mr|Mrs|Ms|Dr|Prof|[A-Z])\. )|(?![.?!] ).)+?)"
    body = "".join(blank if place % 2 else re.escape(part) for place, part in enumerate(parts))
    return re.compile(rf"(?:^|(?<=[.?!] )){body}(?= |$)")


def _spaced(*texts: str) -> str:
    return f" {' '.join(sorted(frozenset().union(*map(stems, texts))))} "


def _is_elsewhere(event: Event) -> bool:
    return bool(event.visitor and event.visitor.at_further_screen)


class Chronicle:
    """Adds to a record. It forgets an event when the journal forgets its tick, unless told to keep them all."""

    def __init__(self, record: Record, config: TreeConfig, source: str = "", *, keep_all: bool = False) -> None:
        self.record, self._source, self._keep_all = record, source, keep_all
        self.voice = Voice(vocabulary(config.wording), config.ontology)
        wordings = self.voice.vocabulary.decisions.values()
        self._remarks: dict[str, list[str]] = {}
        for wording in wordings:
            for key in wording.phrases:
                self._remarks.setdefault(key, []).append(wording.name)
        self._resumptions = [one for one in wordings if "Resumption" in one.classes]
        self._phrases = [
            (key, phrase)
            for phrases in (config.phrases, *config.translations.values())
            for key, phrase in phrases.items()
            if key in self._remarks
            or (key.startswith(_SPOKEN_TABLES) and len(BLANK.sub("", phrase)) > 12 and "{" in phrase)
        ]
        self._withheld = {one.get("visit.your_host") for one in (config.phrases, *config.translations.values())}
        self._foreign = {
            phrase: code
            for code, phrases in config.translations.items()
            for key, phrase in phrases.items()
            if code != config.spoken[0] and len(phrase) > 15 and phrase != config.phrases.get(key)
        }
        self._visitors = Visitors(record, source)
        self._heard: tuple[float, str] = (0.0, "")
        self._halted: set[str] = set()
        self._halts: dict[int, str] = {}
        """Why each node that halts the robot last did so."""
        self._shown: dict[str, tuple[str, ...]] = {}
        """The lines on each further screen."""

    def note(self, moment: Moment) -> None:
        record, when = self.record, moment.now.timestamp()
        is_first = record.now is None
        record.since, record.now = when if is_first else record.since, moment.now
        record.journal.note(moment)
        self._visitors.follow(moment, arrival_seen=not is_first or moment.tick == 0)
        for message in moment.inputs:
            if isinstance(message, Heard):
                self._heard = moment.t, message.text
            elif isinstance(message, Gesture):
                self._note_gesture(moment, message)
        self._note_screens(moment, moment.before.board.get(SCREENS.name, {}))
        for decision in moment.decisions:
            self._note_decision(moment, decision)
        self._note_screens(moment, moment.after.board.get(SCREENS.name, {}))
        if JOB.name in moment.before.board:
            self._note_slide(moment)
        for text in moment.said:
            self._note_words(moment, text)
        for order in moment.orders:
            if isinstance(order, Start) and isinstance(order.command, Alert):
                self._note_alert(moment, order.command)
        self._note_resumptions(moment)
        if len(record.journal) == MOST_TRACES and not self._keep_all and moment.notable:
            self._forget()

    def _forget(self) -> None:
        record = self.record
        oldest = record.journal.oldest
        assert isinstance(oldest, Moment)
        record.since, record.whole = oldest.now.timestamp(), False
        if record.events and record.events[0].tick < oldest.tick:
            record.events = [event for event in record.events if event.tick >= oldest.tick]
            self._visitors.forget_earlier()

    def _add(self, action: str, moment: Moment, visitor: Visitor | None, node: int | None = None) -> Event:
        record = self.record
        event = Event(action, moment.now.timestamp(), moment.t, moment.tick, node, visitor, record.serving)
        event.source, cause = self._source, self.voice.vocabulary.decision(action).reason_with.partition(": ")[0]
        if cause:
            # A repeat has the reason of the first.
            recent = [
                one for one in self._recent() if one.action == cause or (one.action == action and one.is_exception)
            ]
            event.is_exception = any(moment.t - one.t < (1 if one.action == cause else REPEATED_S) for one in recent)
        if _is_elsewhere(event):
            event.during = None
        elif moment.t - self._heard[0] <= HEARD_FOR_S:
            event.context = _spaced(self._heard[1])
        record.events.append(event)
        return event

    def _recent(self) -> Iterator[Event]:
        return reversed(self.record.events[-RECENT:])

    def _classes(self, event: Event) -> frozenset[str]:
        return self.voice.vocabulary.decision(event.action).classes

    def _note_gesture(self, moment: Moment, gesture: Gesture) -> None:
        known = self.voice.gestures
        is_blow = gesture.label in known and known[gesture.label].aggressive
        blow = "alarming" if ontology.is_raised(gesture, known) else "doubtful" * is_blow
        details = {"label": gesture.label, "blow": blow, "start": str(gesture.start)}
        if not any(event.action == SEE and event.details == details for event in self._recent()):
            self._add(SEE, moment, self._visitors.find(gesture.person, moment)).details = details

    def _note_decision(self, moment: Moment, decision: Decision) -> None:
        wording = self.voice.vocabulary.decision(decision.action)
        visitor = self._visitors.whose(moment, decision, personal=wording.personal)
        event = self._add(decision.action, moment, visitor, decision.node)
        facts = [fact for check in decision.because for fact in check.facts]
        for fact in facts:
            if fact.name in ("thing on offer", "goal") and fact.value:
                event.details["offer" if fact.name == "thing on offer" else "goal"] = str(fact.value)
            elif fact.name == "expected step" and fact.value:
                event.details["thing"] = str(fact.value).partition(" the ")[2]
        if "Halting" in wording.classes:
            self._halts[decision.node] = self.voice.clauses(self.voice.telling(facts)[-1:])
        visit = board_of(screen_of(decision), moment.before.board).get(VISIT.name)
        if visit and visit.topic and "{topic}" in wording.does:
            event.details["topic"] = f' about "{visit.topic}"'
        if "{offer}" in wording.does and (offer := moment.before.board.get(OFFER.name)):
            event.details.setdefault("offer", offer.thing.name)
        event.words = _spaced(*(text for name, text in event.details.items() if name != "goal"))
        event.context += _spaced(*(self._words_of(fact) for fact in facts if not self.voice.is_a(fact, "Background")))
        event.again = self._is_repeated(event)

    def _words_of(self, fact: Fact) -> str:
        if fact.name != GESTURE or fact.value not in self.voice.gestures:
            return self.voice.clause(fact)
        known = self.voice.gestures[str(fact.value)]
        return " ".join([known.label, known.name, *known.synonyms, *(MOVEMENT if known.aggressive else MOVEMENT[:2])])

    def _is_repeated(self, event: Event) -> bool:
        earlier = (one for one in self._recent() if one is not event and event.t - one.t <= AGAIN_WITHIN_S)
        return any((one.action, one.visitor) == (event.action, event.visitor) for one in earlier)

    def _note_slide(self, moment: Moment) -> None:
        """Which thing was moved shows on the blackboard only after the tick that decided it."""
        event = next((one for one in self._recent() if "Handling" in self._classes(one)), None)
        state = moment.after if event and event.tick == moment.tick else moment.before
        is_known = event and (event.tick < moment.tick or state is not moment.before)
        if event and is_known and "thing" not in event.details and (job := state.board.get(JOB.name)) and job.slide:
            event.details["thing"] = job.slide.block
            event.words += _spaced(job.slide.block)

    def _found(self, text: str) -> Iterator[tuple[str, str, Mapping[str, str]]]:
        """The key, the words and the blanks of each phrase that the text holds."""
        for key, phrase in self._phrases:
            if found := _pattern(phrase).search(text):
                blanks = dict(zip(BLANK.findall(phrase), found.groups(), strict=True))
                blanks = {
                    name: value for name, value in blanks.items() if name in _DETAILS and value not in self._withheld
                }
                yield key, found[0], {"offer": blanks["thing"]} if key.startswith("offer.") and blanks else blanks

    def _note_words(self, moment: Moment, text: str) -> None:
        shape, statuses = self.record.shape, moment.statuses

        def nearness(event: Event) -> int:
            if event.node is None or "Silent" in self._classes(event) or _is_elsewhere(event):
                return 0
            parent = shape.spec[event.node].parent or 0
            is_beside = shape.spec[parent].kind != "selector" and moment.t - event.t < AGAIN_WITHIN_S
            ran = statuses[event.node] in "RS"
            return 2 + (event.tick == moment.tick) if ran else int(is_beside and self._is_within(event.node, statuses))

        speaker = max(self._recent(), key=nearness, default=None)
        speaker = speaker if speaker and nearness(speaker) else None
        if (speaker is None or speaker.action == EXPLAIN) and self._is_answering(moment):
            return
        rest = self._note_remarks(moment, text, speaker)
        self._note_language(moment, text, speaker)
        self._note_silence(moment, text, speaker)
        for event in self._recent():
            if event.node is not None and statuses[event.node] == "R" and "Halting" in self._classes(event):
                event.context += _spaced(text)
        if speaker is None:
            if rest == text:
                event = self._add(SAY, moment, self.record.serving)
                event.text, event.words, event.details = text, _spaced(text), {"words": text}
            return
        parts = self.voice.vocabulary.decision(speaker.action).part_of
        whole = next((one for one in self._recent() if one.action in parts), None)
        speaker.text = speaker.text or text
        for event in filter(None, (speaker, whole)):
            event.words += _spaced(rest)
            event.text = event.text or text

    def _note_screens(self, moment: Moment, screens: Mapping[str, Conversation]) -> None:
        """A further screen's words are on its blackboard, where a recording has them only at its next tick."""
        for screen, conversation in screens.items():
            lines = conversation.visit.lines if conversation.visit else ()
            for text in (line for line in lines if line not in self._shown.get(screen, ())):
                visitor = self._visitors.at_screen(screen, moment)
                theirs = (one for one in self._recent() if one.visitor is visitor and one.node is not None)
                if speaker := next(
                    (one for one in theirs if not one.text and "Silent" not in self._classes(one)), None
                ):
                    added = len(self.record.events)
                    speaker.words += _spaced(self._note_remarks(moment, text, speaker))
                    speaker.text = text
                    for remark in self.record.events[added:]:
                        remark.when, remark.t, remark.tick = speaker.when, speaker.t, speaker.tick
            self._shown[screen] = lines
        if screens:
            self._shown = {screen: self._shown[screen] for screen in screens}

    def _note_silence(self, moment: Moment, text: str, speaker: Event | None) -> None:
        """One event stands for all that a visitor was shown and not told, for the same reason."""
        if any(isinstance(order, Start) and isinstance(order.command, Say) for order in moment.orders):
            return
        halted = [state.board.get(HALTED_BY.name) for state in (moment.before, moment.after)]
        running = [node for node in self._halts if moment.statuses[node] == "R" or node in halted]
        cause = self._halts[running[-1]] if running else ""
        details = {"silence": f"{cause}, which silences me"} if cause else {}
        visitor = speaker.visitor if speaker else None
        same = (x for x in self._recent() if (x.action, x.visitor, x.details) == (UNSPOKEN, visitor, details))
        event = next(same, None) or self._add(UNSPOKEN, moment, visitor)
        spoken = (one.words for one in self._recent() if one.tick == moment.tick)
        event.details, event.context = details, event.context + _spaced(text) + "".join(spoken)

    def _note_match(self, moment: Moment, owner: Event, text: str) -> None:
        """Of the names that were read back, those that the visitor had given otherwise."""
        visitor, pairs = owner.visitor, []
        for *given, listed_as in filter(None, (visitor.names, visitor.hosts) if visitor else ()):
            # The latest that they gave comes first. A part of a name is no other name.
            if given and listed_as in text and not set(plain(given[0])) < set(plain(listed_as)):
                pairs += [(f'"{given[0]}"', listed_as)] * (plain(given[0]) != plain(listed_as))
        if pairs:
            event = self._add(MATCH, moment, visitor)
            event.text = text
            event.details = {"given": listed([one for one, _ in pairs]), "names": listed([one for _, one in pairs])}

    def _note_language(self, moment: Moment, text: str, speaker: Event | None) -> None:
        if code := next((code for phrase, code in self._foreign.items() if phrase in text), None):
            details, visitor = (
                {"language": Locale("en").languages.get(code, code)},
                speaker.visitor if speaker else None,
            )
            if not any(one.details == details and one.visitor is visitor for one in self._recent()):
                event = self._add(OTHER_LANGUAGE, moment, visitor)
                event.details, event.words = details, _spaced(details["language"])

    def _is_within(self, node: int, statuses: str) -> bool:
        """Whether the sequence that the node has had its turn in is still going on."""
        spec, parent = self.record.shape.spec, self.record.shape.spec[node].parent or 0
        return statuses[parent] in "RS" and spec[parent].memory

    def _note_remarks(self, moment: Moment, text: str, owner: Event | None) -> str:
        """Returns the words that belong to no remark."""
        found = sorted(self._found(text), key=lambda item: -len(item[1]))
        visitor, first = owner.visitor if owner else None, len(self.record.events)
        for key, words, blanks in found:
            if words not in text:
                continue
            if owner:
                owner.details = {**blanks, **owner.details}
            if visitor and blanks.get("host") and not key.startswith("ask.which"):
                visitor.host = blanks["host"]
                visitor.hosts[:0] = {visitor.host} - {*visitor.hosts}
            for remark in self._remarks.get(key, ()):
                event = self._add(remark, moment, visitor)
                event.text, event.words = words, _spaced(words)
                event.details = {**(owner.details if owner else {}), **blanks}
                event.again = self._is_repeated(event)
                if "alert" in self.voice.vocabulary.decision(remark).does.split():
                    event.context += next((one.words for one in self._recent() if "Alerting" in self._classes(one)), "")
                if "Minor" not in self._classes(event):
                    text = text.replace(words, "")
        for whole, part in permutations(self.record.events[first:], 2):
            # The host's message says so, too.
            if whole.action in (wording := self.voice.vocabulary.decision(part.action)).part_of:
                whole.context += _spaced(*wording.synonyms)
        if owner and not owner.text and owner.action in self.voice.vocabulary.decision(MATCH).part_of:
            self._note_match(moment, owner, text)
        return text

    def _note_alert(self, moment: Moment, alert: Alert) -> None:
        alerting = [one for one in self._recent() if one.node is not None and moment.statuses[one.node] in "RS"]
        alerting = [one for one in alerting if not (one.text and _is_elsewhere(one))]
        unsent = [one for one in alerting if one.tick == moment.tick and not one.text]
        owner = next((one for one in (*unsent[::-1], *alerting) if "Alerting" in self._classes(one)), None)
        if owner is None and (owner := next(iter(unsent), None)) is None:
            return
        before, owner.again = len(self.record.events), owner.again and bool(owner.text)
        self._note_remarks(moment, alert.title, owner)
        text = f"{alert.title}. {alert.text}"
        if owner.text and len(self.record.events) == before:
            owner = replace(owner, when=moment.now.timestamp(), again=True)
            self.record.events.append(owner)
        for event in (*self.record.events[before:], *([] if owner.text and not owner.again else [owner])):
            event.text, event.words = text, event.words + _spaced(alert.title)
            event.context += _spaced(alert.text)

    def _note_resumptions(self, moment: Moment) -> None:
        shape = self.record.shape
        for wording in self._resumptions:
            nodes = (node for action in wording.part_of for node in shape.taking(action))
            if any(moment.statuses[node] in "Rr" for node in nodes):
                self._halted.add(wording.name)
            elif wording.name in self._halted and not self._is_answering(moment):
                self._halted.remove(wording.name)
                self._add(wording.name, moment, None)

    def _is_answering(self, moment: Moment) -> bool:
        shape = self.record.shape
        return any(moment.statuses[shape.spec[node].parent or node] in "RS" for node in shape.taking(EXPLAIN))
