"""Tells the events of a run from its moments: who each decision was for, what was said with it, and about what."""

from behaviours.commands.base import Start
from behaviours.commands.office import Alert
from behaviours.config import TreeConfig
from behaviours.imitation.arranging import JOB
from behaviours.kiosk.screens import SCREENS, board_of
from behaviours.nonverbal.offer import OFFER
from behaviours.receiving.visit import VISIT
from knowledge.explanations.answers import GESTURE, Voice
from knowledge.explanations.events import SEE, Record
from knowledge.explanations.lexicon import MOVEMENT
from knowledge.explanations.vocabulary import vocabulary
from knowledge.gestures import ontology
from knowledge.reasons.facts import Fact
from knowledge.reasons.records import MOST_TRACES, Decision
from perception.percepts.people import Gesture
from perception.percepts.speech import Heard
from trees.engine.control import forced_note
from trees.engine.event_log import EventLog, spaced
from trees.engine.moment import Moment
from trees.engine.remarks import Remarks
from trees.engine.visitors import Visitors
from trees.screens import screen_of


class Chronicle:
    """Adds to a record. It forgets an event when the journal forgets its tick.

    With `events_only` it keeps every event and no tick, so that a recording of any length can be summarised.
    """

    def __init__(self, record: Record, config: TreeConfig, source: str = "", *, events_only: bool = False) -> None:
        self.record, self._events_only = record, events_only
        self.voice = Voice(vocabulary(config.wording), config.ontology)
        wordings = self.voice.vocabulary.decisions.values()
        self._resumptions = [one for one in wordings if "Resumption" in one.classes]
        self._visitors = Visitors(record, source)
        self._log = EventLog(record, self.voice, source)
        self._remarks = Remarks(self._log, self._visitors, config)
        self._halted: set[str] = set()

    def note(self, moment: Moment) -> None:
        record, when = self.record, moment.now.timestamp()
        is_first = record.now is None
        record.since, record.now = when if is_first else record.since, moment.now
        if not self._events_only:
            record.journal.note(moment)
        if forced := forced_note(record.shape, None, moment):
            record.forced[forced] = when
        self._visitors.follow(moment, arrival_seen=not is_first or moment.tick == 0)
        for message in moment.inputs:
            if isinstance(message, Heard):
                self._log.heard = moment.t, message.text
            elif isinstance(message, Gesture):
                self._note_gesture(moment, message)
        self._remarks.note_screens(moment, moment.before.board.get(SCREENS.name, {}))
        for decision in moment.decisions:
            self._note_decision(moment, decision)
        self._remarks.note_screens(moment, moment.after.board.get(SCREENS.name, {}))
        if JOB.name in moment.before.board:
            self._note_slide(moment)
        for text in moment.said:
            self._remarks.note_words(moment, text)
        for order in moment.orders:
            if isinstance(order, Start) and isinstance(order.command, Alert):
                self._remarks.note_alert(moment, order.command)
        self._note_resumptions(moment)
        if len(record.journal) == MOST_TRACES and moment.notable:
            self._forget()

    def _forget(self) -> None:
        record = self.record
        oldest = record.journal.oldest
        assert isinstance(oldest, Moment)
        record.since, record.whole = oldest.now.timestamp(), False
        if record.events and record.events[0].tick < oldest.tick:
            record.events = [event for event in record.events if event.tick >= oldest.tick]
            self._visitors.forget_earlier()

    def _note_gesture(self, moment: Moment, gesture: Gesture) -> None:
        known = self.voice.gestures
        is_blow = gesture.label in known and known[gesture.label].aggressive
        blow = "alarming" if ontology.is_raised(gesture, known) else "doubtful" * is_blow
        details = {"label": gesture.label, "blow": blow, "start": str(gesture.start)}
        if not any(event.action == SEE and event.details == details for event in self._log.recent()):
            self._log.add(SEE, moment, self._visitors.find(gesture.person, moment)).details = details

    def _note_decision(self, moment: Moment, decision: Decision) -> None:
        wording = self.voice.vocabulary.decision(decision.action)
        visitor = self._visitors.whose(moment, decision, personal=wording.personal)
        event = self._log.add(decision.action, moment, visitor, decision.node)
        facts = [fact for check in decision.because for fact in check.facts]
        for fact in facts:
            if fact.name in ("thing on offer", "goal") and fact.value:
                event.details["offer" if fact.name == "thing on offer" else "goal"] = str(fact.value)
            elif fact.name == "direction":
                event.details["direction"] = str(fact.value).replace("_", " ")
            elif fact.name == "expected step" and fact.value:
                event.details["thing"] = str(fact.value).partition(" the ")[2]
        whole = next((one for one in self._log.recent() if one.action in wording.part_of), None)
        if whole and whole.visitor is visitor and "Handling" not in wording.classes and "thing" in whole.details:
            event.details.setdefault("thing", whole.details["thing"])
        if "Halting" in wording.classes:
            self._remarks.halts[decision.node] = self.voice.clauses(self.voice.telling(facts)[-1:])
        visit = board_of(screen_of(decision), moment.before.board).get(VISIT.name)
        if visit and visit.topic and "{topic}" in wording.does:
            event.details["topic"] = f' about "{visit.topic}"'
        if "{offer}" in wording.does and (offer := moment.before.board.get(OFFER.name)):
            event.details.setdefault("offer", offer.thing.name)
        event.words = spaced(*(text for name, text in event.details.items() if name != "goal"))
        event.context += spaced(*(self._words_of(fact) for fact in facts if not self.voice.is_a(fact, "Background")))
        event.again = self._log.is_repeated(event)

    def _words_of(self, fact: Fact) -> str:
        if fact.name != GESTURE or fact.value not in self.voice.gestures:
            return self.voice.clause(fact)
        known = self.voice.gestures[str(fact.value)]
        return " ".join([known.label, known.name, *known.synonyms, *(MOVEMENT if known.aggressive else MOVEMENT[:2])])

    def _note_slide(self, moment: Moment) -> None:
        """Which thing was moved shows on the blackboard only after the tick that decided it."""
        event = next((one for one in self._log.recent() if "Handling" in self._log.classes(one)), None)
        state = moment.after if event and event.tick == moment.tick else moment.before
        is_known = event and (event.tick < moment.tick or state is not moment.before)
        if event and is_known and "thing" not in event.details and (job := state.board.get(JOB.name)) and job.slide:
            event.details["thing"] = job.slide.block
            event.words += spaced(job.slide.block)

    def _note_resumptions(self, moment: Moment) -> None:
        shape = self.record.shape
        for wording in self._resumptions:
            nodes = (node for action in wording.part_of for node in shape.taking(action))
            if any(moment.statuses[node] in "Rr" for node in nodes):
                self._halted.add(wording.name)
            elif wording.name in self._halted and not self._log.is_answering(moment):
                self._halted.remove(wording.name)
                self._log.add(wording.name, moment, None)
