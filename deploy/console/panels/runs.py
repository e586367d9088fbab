"""This run and others: how it differs from one, and what none of a set has reached."""

from collections.abc import Iterator
from pathlib import Path

from nicegui import ui
from nicegui.events import GenericEventArguments

from deploy.console.panel import Panel
from deploy.console.parts.background import Background
from deploy.console.parts.lanes import RunSoFar
from deploy.console.parts.tree import Overlay
from deploy.console.view import View
from deploy.console.widget import Widget
from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import TreeSpec
from trees.drawing.look import PARTLY, REACHED, TONES, UNREACHED
from trees.drawing.subtree import name_of, path_of
from trees.engine.spec import lineage
from trees.runs.activity import branches
from trees.runs.comparison import Comparison, Pair, abridged, compare
from trees.runs.coverage import Coverage
from trees.runs.history import History, read_history

MOST_OFFERED, MOST_ROWS, CONTEXT = 200, 400, 2
LIVE_EVERY_S = 2
_SIDES = {"<": "only this run", ">": "only the other", PARTLY: "they differ below", REACHED: "both", "-": "neither"}


class _Findings(Widget, component="runs.js"):
    pass


class _AcrossRuns(Panel):
    """It offers the recordings that the command named, and those in this one's folder or the site's."""

    needs, every_s = "any tree", 0.5

    def build(self) -> None:
        self.overlay: Overlay | None = None
        self._own, self._read = RunSoFar(self.viewer), dict[str, History]()
        self._form = ui.element().classes("form")
        self._findings = _Findings().on("seek", lambda event: self.viewer.seek(float(event.args)))
        self._findings.on("select", self._select)

    def _offered(self) -> dict[str, str]:
        run = self.run
        folder = run.path.parent if run.path else run.setup.site.recordings if run.setup else None
        nearby = sorted(folder.glob("*.mcap"), reverse=bool(run.send))[:MOST_OFFERED] if folder else []
        own = run.path and run.path.resolve()
        paths = {path.resolve(): path for path in (*nearby, *run.beside) if path.resolve() != own}.values()
        names = [path.name for path in paths]
        return {str(path): path.name if names.count(path.name) == 1 else str(path) for path in paths}

    def _histories(self, paths: list[str]) -> list[History]:
        self._read = {path: self._read.get(path) or read_history(Path(path)) for path in paths}
        return list(self._read.values())

    def _select(self, event: GenericEventArguments) -> None:
        if event.args in range(len(self.viewer.spec)):
            self.viewer.select(event.args)

    def _mark(self, overlay: Overlay | None) -> None:
        if overlay != self.overlay:
            self.overlay = overlay
            self.viewer.refresh()


class Compare(_AcrossRuns):
    title, rank = "Compare", 5

    def build(self) -> None:
        super().build()
        self.other: History | None = None
        self._job = Background[tuple[History, History, Comparison]](self.viewer)
        with self._form:
            named = next((str(path) for path in self.run.beside if str(path) in self._offered()), None)
            self._choice = ui.select(
                self._offered(), label="Compare with", value=named, with_input=True, clearable=True
            )
            self._choice.on_value_change(self.viewer.refresh)
            self._choice.on("focus", lambda: self._choice.set_options(self._offered()))

    def show(self, view: View) -> None:
        path, spec, timeline = self._choice.value, self.viewer.spec, view.timeline
        is_fork = timeline is not self.run.timeline and not path

        def work() -> tuple[History, History, Comparison]:
            own = self._own(timeline)
            other = self._real_part(own) if is_fork else self._histories([path])[0]
            return own, other, compare(Shape(spec), own, other)

        question = path, id(spec), timeline
        found = self._job.get(question, work, timeline.span[1] // LIVE_EVERY_S) if path or is_fork else None
        self.other = found[1] if found else None
        self._mark(Overlay(_sides(found[2]), _SIDES) if found else None)
        if found:
            self._findings.show(**_told(*found))
        elif path or is_fork:
            self._findings.show(note=self._job.refusal or "Reading the runs…")
        else:
            none = "No other recording is at hand. `usher compare A B --open` opens two."
            self._findings.show(note="Choose a recording to set beside this run." if self._choice.options else none)

    def _real_part(self, fork: History) -> History:
        """What really happened in the time that a fork covers."""
        whole = RunSoFar(self.viewer)(self.run.timeline)
        return whole.between(fork.start, fork.end, "the real run")


def _sides(found: Comparison) -> str:
    (own, other), spec = found.reached, found.shape.spec
    above = {node for top in (*found.only(0), *found.only(1)) for node in lineage(spec, spec[top].parent)}
    letters = {(True, False): "<", (False, True): ">", (True, True): REACHED, (False, False): "-"}
    return "".join(PARTLY if node in above else letters[node in own, node in other] for node in range(len(spec)))


def _told(own: History, other: History, found: Comparison) -> dict[str, object]:
    spec = found.shape.spec
    times = [(name_of(spec, node), f"{one:.1f} s", f"{two:.1f} s") for node, (one, two) in found.running_s.items()]
    rows = list(_near_differences(found.lines, own.start))
    return {
        "verdict": found.verdict,
        "tables": [
            {"head": ("Setting", "This run", other.name), "rows": found.settings[:MOST_ROWS]},
            {"head": ("Running", "This run", other.name), "rows": times},
        ],
        "lines": rows[:MOST_ROWS] + [{"text": "`usher compare` lists the rest."}] * (len(rows) > MOST_ROWS),
        "lists": [
            {"title": "Reached only in this run", "nodes": _listed(spec, found.only(0))},
            {"title": f"Reached only in {other.name}", "nodes": _listed(spec, found.only(1))},
        ],
    }


def _near_differences(pairs: list[Pair], start: float) -> Iterator[dict[str, object]]:
    for part in abridged(pairs, CONTEXT):
        if isinstance(part, int):
            yield {"text": f"{part} the same"}
        elif line := part[0] or part[1]:
            side = "both" if all(part) else "own" if part[0] else "other"
            yield {"side": side, "kind": line.kind, "text": line.words, "time": f"{line.t:.1f} s", "t": start + line.t}


def _listed(spec: TreeSpec, nodes: list[int]) -> list[tuple[int, str, str, int]]:
    shape = Shape(spec)
    return [(n, name_of(spec, n), path_of(spec, n).rpartition("/")[0], len(shape.under(n))) for n in nodes[:MOST_ROWS]]


class Covered(_AcrossRuns):
    title, rank = "Coverage", 6

    def build(self) -> None:
        super().build()
        self._job = Background[Coverage](self.viewer)
        with self._form:
            named = [str(path) for path in self.run.beside if str(path) in self._offered()]
            self._choice = ui.select(self._offered(), label="Runs", value=named, multiple=True, clearable=True)
            self._choice.on_value_change(self.viewer.refresh)
            self._choice.on("focus", lambda: self._choice.set_options(self._offered()))
            ui.button("Add all", on_click=lambda: self._choice.set_value(list(self._choice.options))).props("outline")

    def show(self, view: View) -> None:
        paths, spec, timeline = list(self._choice.value or ()), self.viewer.spec, view.timeline
        self._choice.props["display-value"] = f"This run and {len(paths)} more" if paths else "This run"
        found = self._job.get(
            (paths, id(spec), timeline),
            lambda: Coverage.of(Shape(spec), [self._own(timeline), *self._histories(paths)]),
            timeline.span[1] // LIVE_EVERY_S,
        )
        words = {letter: TONES[letter].words for letter in (REACHED, PARTLY, UNREACHED)}
        self._mark(Overlay(found.letters, words) if found else None)
        if not found:
            self._findings.show(note=self._job.refusal or "Reading the runs…")
            return
        (reached, count), shape = found.count(), found.shape
        self._findings.show(
            verdict=f"{reached} of {count} nodes were reached ({100 * reached // count}%).",
            shares=[(node, name_of(spec, node), *found.count(node)) for node in branches(shape)],
            lists=[{"title": "Never reached", "nodes": _listed(spec, found.gaps())}],
        )
