"""The belief that an offer is wanted, what cues have been found to mean, and staff's verdict."""

from collections.abc import Callable

import numpy as np
from nicegui import ui

from behaviours.nonverbal.offer import LAST_OFFER, OFFER, Offer, OfferVerdict, Reader, mind_key, mind_of_new_site
from deploy.console.panel import Panel
from deploy.console.plot import Plot
from deploy.console.view import View
from knowledge.nonverbal.offer import GLANCES
from perception.percepts.people import CUES

_COLUMNS = {"cue": "Cue", "wants": "If wanted", "does_not": "If not", "belief": "Belief after it"}
_DEEDS = {None: "Watching", "give": "Gave it", "withdraw": "Withdrew it"}
_WITNESSES = {"word": "they said so", "taking": "they reached for it", "staff": "staff said so"}


class OfferNow(Panel):
    """A verdict cannot override the visitor's own word."""

    title, page, rank = "Offer", "robot", 20

    def build(self) -> None:
        self._state = ui.label()
        with ui.element().classes("form") as self._verdicts:
            self.button("They wanted it", lambda: self.send(OfferVerdict(True)))
            self.button("They did not", lambda: self.send(OfferVerdict(False)))

    def show(self, view: View) -> None:
        offer = view[OFFER] or view[LAST_OFFER]
        self._state.text = _summary(offer) if offer else "Nothing is on offer."
        self._state.classes(replace="" if offer else "empty")
        self._verdicts.visible = offer is not None and offer.witness != "word"


class CueTable(OfferNow):
    title, page, rank = "Cues", "debugger", 40

    def build(self) -> None:
        super().build()
        self._plot = Plot(
            {
                "belief": _of_offer(lambda offer: offer.belief),
                "give threshold": _of_offer(lambda offer: offer.thresholds[1]),
                "withdraw threshold": _of_offer(lambda offer: offer.thresholds[0]),
            },
            limits=(0, 1),
        )
        self._heading = ui.label().classes("heading")
        columns = [
            {"name": name, "field": name, "label": label, "align": "left" if name == "cue" else "right"}
            for name, label in _COLUMNS.items()
        ]
        self._table = ui.table(columns=columns, rows=[], row_key="cue").props("dense flat").style("flex: none")

    def show(self, view: View) -> None:
        super().show(view)
        self._plot.show(view)
        assert self.run.config
        settings = self.run.config.offers
        if self.changed(mind := view[mind_key(settings)] or mind_of_new_site(settings)):
            self._heading.text = f"What cues mean, after {mind.episodes} offer{'s' * (mind.episodes != 1)}"
            self._table.rows = _rows(mind)


def _of_offer(value: Callable[[Offer], float]) -> Callable[[View], float | None]:
    return lambda view: value(offer) if (offer := view[OFFER]) else None


def _summary(offer: Offer) -> str:
    seen = "; ".join(" with ".join(glance) for glance in offer.glances) or "no cue"
    answer = f" {'Wanted' if offer.wanted else 'Not wanted'}: {_WITNESSES[offer.witness]}." if offer.witness else ""
    return f"Offered {offer.thing.name}, and saw {seen} ({offer.belief:.0%} wanted). {_DEEDS[offer.deed]}.{answer}"


def _rows(mind: Reader) -> list[dict[str, str]]:
    """Every cue, and the pairs that have been seen."""
    counts = np.array(mind.counts)
    return [
        {"cue": " with ".join(GLANCES[place]), "wants": f"{wants:.1%}", "does_not": f"{does_not:.1%}"}
        | {"belief": f"{mind.belief([GLANCES[place]]):.0%}"}
        for place, (wants, does_not) in enumerate(mind.table.T)
        if place < len(CUES) or counts[:, place].any()
    ]
