"""Teaching arrangements: the board, the candidate goals, and what has been learned."""

from collections.abc import Callable, Sequence
from functools import partial

from nicegui import ui

from behaviours.helping.things import TAUGHT
from behaviours.imitation.finishing import TRAIL
from behaviours.imitation.inference import SIGHTED
from behaviours.imitation.lesson import (
    DEMONSTRATION,
    LESSON,
    LONGEST_NAME,
    BlockMoved,
    Cue,
    EditGoal,
    Lesson,
    LessonCue,
    Phase,
    known_key,
)
from deploy.console.panel import Panel
from deploy.console.view import View
from knowledge.imitation.repertoire import Learned
from knowledge.imitation.world import Cell, Goal, Layout, in_words
from perception.objects.settings import COLOURS

Buttons = tuple[tuple[str, Cue], ...]
OPENING: Buttons = (("Teach at the desk", "teach at the desk"), ("Play on screen", "play on screen"))
BUTTONS: dict[Phase, Buttons] = {
    Phase.WATCHING: (("Done", "done"), ("Start from here", "watch")),
    Phase.MIXING: (("Your turn", "done"),),
    Phase.ASKING: (("Yes", "yes"), ("No", "no")),
    Phase.RESTING: (("Watch me", "watch"),),
}
ON_SCREEN = {
    Phase.WATCHING: "Drag a block, or click it and then a square. Press Done when they are as you want them.",
    Phase.MOVING: "My turn, from a new start.",
}
NO_THINGS = (
    "To be taught at the desk, the robot has to know two things or more. An administrator names them under Things in "
    "the debugger, or as helping.things in site.toml."
)
SQUARE = "aspect-ratio: 1; min-width: 0; padding: 0; border: 0; border-radius: 6px; overflow: hidden; font-size: 11px"


class Teaching(Panel):
    """A tab of the debugger, where it follows the scrubber."""

    title, rank, every_s = "Arrangements", 60, 0.15

    def build(self) -> None:
        self._prompt = ui.label()
        self._grid = ui.element().style("gap: 3px; width: 100%; max-width: 270px; user-select: none; flex: none")
        self._buttons = ui.element().classes("form wrap")
        self._candidates, self._goals = ui.element(), ui.element()
        self._squares: dict[Cell, tuple[ui.element, ui.label]] = {}
        self._blocks: dict[Cell, str] = {}
        self._picked: str | None = None
        self._playable = False

    def show(self, view: View) -> None:
        lesson, sighted = view[LESSON], view[SIGHTED]
        on_screen = lesson is not None and lesson.on_screen
        self._playable = on_screen and view.live
        kinds = (*view[TAUGHT], *(self.run.config.helping.things if self.run.config else ()))
        self._prompt.text = _prompt(lesson, sighted.trouble) if kinds[1:] or on_screen else NO_THINGS
        colours = {kind.name: COLOURS.get(kind.colour, kind.colour) for kind in kinds}
        self._show_board(lesson.layout if lesson and on_screen else sighted.layout, colours)
        self._show_buttons(lesson, OPENING if kinds[1:] else OPENING[1:])
        self._show_candidates(_beliefs(view))
        self._show_learned(view[known_key(self.run.config)].goals if self.run.config else ())

    def _show_buttons(self, lesson: Lesson | None, opening: Buttons) -> None:
        buttons = (*BUTTONS.get(lesson.phase, ()), ("End lesson", "end")) if lesson else opening
        if self.changed(buttons, what="buttons"):
            with self._buttons.clear():
                for text, cue in buttons:
                    self.button(text, partial(self.send, LessonCue(cue)))

    def _show_candidates(self, beliefs: list[tuple[Goal, float]]) -> None:
        if self.changed(beliefs, what="candidates"):
            with self._candidates.clear():
                if beliefs:
                    ui.label("Candidate goals").classes("heading")
                for goal, belief in beliefs:
                    with ui.element().classes("form").style("align-items: baseline"):
                        ui.label(f"{belief:.0%}").classes("text-weight-medium").style("flex: 0 0 38px")
                        ui.label(in_words(goal)).classes("grow")

    def _show_learned(self, goals: Sequence[Learned]) -> None:
        if self.changed(goals, what="goals"):
            with self._goals.clear():
                if goals:
                    ui.label("Learned").classes("heading")
                for learned in goals:
                    self._show_goal(learned)

    def _show_board(self, board: Layout | None, colours: dict[str, str]) -> None:
        if self.changed(board and board.grid.size, what="grid"):
            columns, rows = board.grid.size if board else (0, 0)
            shape = f"display: {'grid' if board else 'none'}; grid-template-columns: repeat({columns}, 1fr)"
            with self._grid.clear().style(shape):
                self._squares = {(x, y): self._square((x, y)) for y in range(rows) for x in range(columns)}
        if board and self.changed(board, self._picked, self._playable, what="board"):
            self._blocks = dict(zip(board.cells, board.blocks, strict=True))
            for cell, (square, label) in self._squares.items():
                label.text = block = self._blocks.get(cell, "")
                empty = "var(--ground)" if cell in board.grid else "var(--quiet)"
                colour = colours.get(block, "var(--blue)") if block else empty
                ring = "0 0 0 3px var(--ink)" if self._playable and block == self._picked else "none"
                square.style(
                    f"background: {colour}; box-shadow: {ring}; cursor: {'pointer' if self._playable else 'auto'}"
                )

    def _square(self, cell: Cell) -> tuple[ui.element, ui.label]:
        square = ui.element("button").style(SQUARE)
        square.props["title"] = f"Column {cell[0] + 1}, row {cell[1] + 1}"
        for event in ("mousedown", "mouseup", "keydown.enter"):
            square.on(event, partial(self._touch, cell, picking=event != "mouseup", placing=event != "mousedown"), [])
        with square:
            return square, ui.label().style("color: white; background: #1b2330a0")

    def _touch(self, cell: Cell, *, picking: bool, placing: bool) -> None:
        if cell in self._blocks:
            self._picked = self._blocks[cell] if picking else self._picked
        elif placing and self._picked and self._playable:
            self.send(BlockMoved(self._picked, cell))

    def _show_goal(self, learned: Learned) -> None:
        with ui.element().classes("person visit"):
            with ui.element().style("flex-basis: 100%"):
                if learned.name:
                    ui.label(learned.name).classes("text-weight-medium")
                ui.label(in_words(learned.goal))
            ui.label(f"Shown {learned.uses}, approved {learned.successes}").classes("quiet grow")
            for text, asking in (("Name", self._ask_name), ("Forget", self._ask_to_forget)):
                self.button(text, partial(self._dialog, learned.goal, asking)).props("flat dense", remove="outline")

    def _dialog(self, goal: Goal, asking: Callable[[Callable[[str | None], None]], None]) -> None:
        def edit(name: str | None) -> None:
            self.send(EditGoal(goal, name))
            dialog.close()

        with self._buttons.parent_slot or self._buttons, ui.dialog(value=True) as dialog, ui.card().classes("dialog"):
            ui.label(in_words(goal))
            asking(edit)
        dialog.on("hide", dialog.delete)

    def _ask_name(self, edit: Callable[[str | None], None]) -> None:
        self.text_box("Its name", "Save", edit, LONGEST_NAME)

    def _ask_to_forget(self, edit: Callable[[str | None], None]) -> None:
        self.button("Forget it and its demonstrations", lambda: edit(None))


class TeachingCard(Teaching):
    """The same on the Robot page, for staff."""

    page = "robot"


def _prompt(lesson: Lesson | None, trouble: str) -> str:
    if lesson is None:
        return "Show the robot how things should be arranged."
    if lesson.on_screen:
        return ON_SCREEN.get(lesson.phase, lesson.prompt)
    waiting = trouble and lesson.phase is Phase.WATCHING and lesson.layout is None
    return f"Waiting for the board: {trouble}" if waiting else lesson.prompt or f"{lesson.phase.capitalize()}."


def _beliefs(view: View) -> list[tuple[Goal, float]]:
    """Of the game's candidates or, before a demonstration is over, of the known goals."""
    lesson = view[LESSON]
    ranked = (
        lesson.game.candidates if lesson and lesson.game else view[DEMONSTRATION if lesson else TRAIL].guesses
    ) or ()
    return [(one.goal, round(one.belief, 2)) for one in ranked[:4] if one.belief >= 0.01]
