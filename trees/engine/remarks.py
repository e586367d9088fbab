"""Puts the robot's words and alerts down to its decisions, and makes events of the remarks among them."""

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
from behaviours.kiosk.screens import Conversation
from behaviours.leaves.stock import HALTED_BY
from knowledge.explanations.answers import listed
from knowledge.explanations.case import EXPLAIN
from knowledge.explanations.events import MATCH, Event
from knowledge.explanations.vocabulary import SAY
from knowledge.explanations.words import plain
from trees.engine.event_log import AGAIN_WITHIN_S, EventLog, is_elsewhere, spaced
from trees.engine.moment import Moment
from trees.engine.visitors import Visitors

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


class Remarks:
    def __init__(self, log: EventLog, visitors: Visitors, config: TreeConfig) -> None:
        self._log, self._visitors, self.record, self.voice = log, visitors, log.record, log.voice
        wordings = self.voice.vocabulary.decisions.values()
        self._remarks: dict[str, list[str]] = {}
        for wording in wordings:
            for key in wording.phrases:
                self._remarks.setdefault(key, []).append(wording.name)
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
        self.halts: dict[int, str] = {}
        """Why each node that halts the robot last did so."""
        self._shown: dict[str, tuple[str, ...]] = {}
        """The lines on each further screen."""

    def note_words(self, moment: Moment, text: str) -> None:
        shape, statuses = self.record.shape, moment.statuses

        def nearness(event: Event) -> int:
            if event.node is None or "Silent" in self._log.classes(event) or is_elsewhere(event):
                return 0
            parent = shape.spec[event.node].parent or 0
            is_beside = shape.spec[parent].kind != "selector" and moment.t - event.t < AGAIN_WITHIN_S
            ran = statuses[event.node] in "RS"
            return 2 + (event.tick == moment.tick) if ran else int(is_beside and self._is_within(event.node, statuses))

        speaker = max(self._log.recent(), key=nearness, default=None)
        speaker = speaker if speaker and nearness(speaker) else None
        if (speaker is None or speaker.action == EXPLAIN) and self._log.is_answering(moment):
            return
        # An operator's words are not the robot's own phrases, even where they are the same.
        is_directed = speaker and "Directed" in self._log.classes(speaker)
        rest = text if is_directed else self._note_remarks(moment, text, speaker)
        if not is_directed:
            self._note_language(moment, text, speaker)
        self._note_silence(moment, text, speaker)
        for event in self._log.recent():
            if event.node is not None and statuses[event.node] == "R" and "Halting" in self._log.classes(event):
                event.context += spaced(text)
        if speaker is None:
            if rest == text:
                event = self._log.add(SAY, moment, self.record.serving)
                event.text, event.words, event.details = text, spaced(text), {"words": text}
            return
        parts = self.voice.vocabulary.decision(speaker.action).part_of
        whole = next((one for one in self._log.recent() if one.action in parts), None)
        speaker.text = speaker.text or text
        for event in filter(None, (speaker, whole)):
            event.words += spaced(rest)
            event.text = event.text or text

    def note_screens(self, moment: Moment, screens: Mapping[str, Conversation]) -> None:
        """A further screen's words are on its blackboard, where a recording has them only at its next tick."""
        for screen, conversation in screens.items():
            lines = conversation.visit.lines if conversation.visit else ()
            for text in (line for line in lines if line not in self._shown.get(screen, ())):
                visitor = self._visitors.at_screen(screen, moment)
                theirs = (one for one in self._log.recent() if one.visitor is visitor and one.node is not None)
                if speaker := next(
                    (one for one in theirs if not one.text and "Silent" not in self._log.classes(one)), None
                ):
                    added = len(self.record.events)
                    speaker.words += spaced(self._note_remarks(moment, text, speaker))
                    speaker.text = text
                    for remark in self.record.events[added:]:
                        remark.when, remark.t, remark.tick = speaker.when, speaker.t, speaker.tick
            self._shown[screen] = lines
        if screens:
            self._shown = {screen: self._shown[screen] for screen in screens}

    def note_alert(self, moment: Moment, alert: Alert) -> None:
        alerting = [one for one in self._log.recent() if one.node is not None and moment.statuses[one.node] in "RS"]
        alerting = [one for one in alerting if not (one.text and is_elsewhere(one))]
        unsent = [one for one in alerting if one.tick == moment.tick and not one.text]
        owner = next((one for one in (*unsent[::-1], *alerting) if "Alerting" in self._log.classes(one)), None)
        if owner is None and (owner := next(iter(unsent), None)) is None:
            return
        before, owner.again = len(self.record.events), owner.again and bool(owner.text)
        self._note_remarks(moment, alert.title, owner)
        text = f"{alert.title}. {alert.text}"
        if owner.text and len(self.record.events) == before:
            owner = replace(owner, when=moment.now.timestamp(), again=True)
            self.record.events.append(owner)
        for event in (*self.record.events[before:], *([] if owner.text and not owner.again else [owner])):
            event.text, event.words = text, event.words + spaced(alert.title)
            event.context += spaced(alert.text)

    def _found(self, text: str) -> Iterator[tuple[str, str, Mapping[str, str]]]:
        """The key, the words and the blanks of each phrase that the text holds."""
        for key, phrase in self._phrases:
            if found := _pattern(phrase).search(text):
                blanks = dict(zip(BLANK.findall(phrase), found.groups(), strict=True))
                blanks = {
                    name: value for name, value in blanks.items() if name in _DETAILS and value not in self._withheld
                }
                yield key, found[0], {"offer": blanks["thing"]} if key.startswith("offer.") and blanks else blanks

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
                event = self._log.add(remark, moment, visitor)
                event.text, event.words = words, spaced(words)
                event.details = {**(owner.details if owner else {}), **blanks}
                event.again = self._log.is_repeated(event)
                if "alert" in self.voice.vocabulary.decision(remark).does.split():
                    event.context += next(
                        (one.words for one in self._log.recent() if "Alerting" in self._log.classes(one)), ""
                    )
                if "Minor" not in self._log.classes(event):
                    text = text.replace(words, "")
        for whole, part in permutations(self.record.events[first:], 2):
            # The host's message says so, too.
            if whole.action in (wording := self.voice.vocabulary.decision(part.action)).part_of:
                whole.context += spaced(*wording.synonyms)
        if owner and not owner.text and owner.action in self.voice.vocabulary.decision(MATCH).part_of:
            self._note_match(moment, owner, text)
        return text

    def _note_silence(self, moment: Moment, text: str, speaker: Event | None) -> None:
        """One event stands for all that a visitor was shown and not told, for the same reason."""
        if any(isinstance(order, Start) and isinstance(order.command, Say) for order in moment.orders):
            return
        halted = [state.board.get(HALTED_BY.name) for state in (moment.before, moment.after)]
        running = [node for node in self.halts if moment.statuses[node] == "R" or node in halted]
        cause = self.halts[running[-1]] if running else ""
        details = {"silence": f"{cause}, which silences me"} if cause else {}
        visitor = speaker.visitor if speaker else None
        same = (x for x in self._log.recent() if (x.action, x.visitor, x.details) == (UNSPOKEN, visitor, details))
        event = next(same, None) or self._log.add(UNSPOKEN, moment, visitor)
        wordings = (self.voice.vocabulary.decision(one.action) for one in self._log.recent() if one.tick == moment.tick)
        spoken = [spaced(one.does, *one.synonyms) for one in wordings if "Silent" not in one.classes]
        spoken += (one.words for one in self._log.recent() if one.tick == moment.tick)
        known = {*event.context.split(), *spaced(text).split(), *"".join(spoken).split()}
        event.details, event.context = details, f" {' '.join(sorted(known))} "

    def _note_match(self, moment: Moment, owner: Event, text: str) -> None:
        """Of the names that were read back, those that the visitor had given otherwise."""
        visitor, pairs = owner.visitor, []
        for *given, listed_as in filter(None, (visitor.names, visitor.hosts) if visitor else ()):
            # The latest that they gave comes first. A part of a name is no other name.
            if given and listed_as in text and not set(plain(given[0])) < set(plain(listed_as)):
                pairs += [(f'"{given[0]}"', listed_as)] * (plain(given[0]) != plain(listed_as))
        if pairs:
            event = self._log.add(MATCH, moment, visitor)
            event.text = text
            event.details = {"given": listed([one for one, _ in pairs]), "names": listed([one for _, one in pairs])}

    def _note_language(self, moment: Moment, text: str, speaker: Event | None) -> None:
        if code := next((code for phrase, code in self._foreign.items() if phrase in text), None):
            details, visitor = (
                {"language": Locale("en").languages.get(code, code)},
                speaker.visitor if speaker else None,
            )
            if not any(one.details == details and one.visitor is visitor for one in self._log.recent()):
                event = self._log.add(OTHER_LANGUAGE, moment, visitor)
                event.details, event.words = details, spaced(details["language"])

    def _is_within(self, node: int, statuses: str) -> bool:
        """Whether the sequence that the node has had its turn in is still going on."""
        spec, parent = self.record.shape.spec, self.record.shape.spec[node].parent or 0
        return statuses[parent] in "RS" and spec[parent].memory
