"""A subtree as a figure for a paper: SVG with its words as text, PDF with its fonts embedded, or PNG."""

from collections.abc import Iterator
from dataclasses import replace

from trees.drawing.canvas import Canvas, Group, Ink, Patch, Stroke, Typeface, Words
from trees.drawing.layout import LINE, SIGN, SIGNED, TYPE_SIZE, Box, Style, lay_out
from trees.drawing.look import EDGE, FILLS, FORMS, GOES_ON, INK, PAPER, QUIET, TONES, Points, Tone
from trees.drawing.subtree import Subtree

MARGIN, LEGEND_ROW, LEAST_LEGEND = 10, 22, 420
_ARROW: tuple[Points, ...] = ((-7, 0), (7, 0)), ((3.5, -3), (7, 0), (3.5, 3))


def figure(top: Subtree, statuses: str = "", style: Style = "fitted", *, legend: bool = True) -> Canvas:
    """`statuses` has a letter of `TONES` for every node of the whole tree, or is empty."""
    typeface = Typeface("".join(part.node.name for part in top.walk()))
    layout = lay_out(top, lambda text: typeface.width(text, TYPE_SIZE), style)
    width, height = layout.size
    running = {place for place in layout.links if statuses[place : place + 1] == "R"}
    links = [Stroke(link, EDGE) for place, link in layout.links.items() if place not in running]
    links += [Stroke(layout.links[place], TONES["R"].edge, 1.8) for place in sorted(running)]
    groups = [Group("", tuple(links))]
    for box in layout.boxes:
        tone = TONES[statuses[box.part.place]] if statuses else Tone("", FILLS[box.part.node.kind], EDGE)
        groups.append(Group(box.part.node.name + f": {tone.words}" * bool(statuses), tuple(_node(box, tone))))
    x, y, room = 0.0, height + LEGEND_ROW, max(width, LEAST_LEGEND)
    for words, sample in _legend(top, statuses) if legend else ():
        taken = 36 + typeface.width(words, TYPE_SIZE - 1)
        if x + taken > room:
            x, y = 0.0, y + LEGEND_ROW
        groups.append(Group("", (*sample, Words(words, 35, 0, TYPE_SIZE - 1, QUIET, centred=False)), x, y))
        x, width, height = x + taken + 14, max(width, x + taken), y + LEGEND_ROW / 2
    moved = [replace(group, x=group.x + MARGIN, y=group.y + MARGIN) for group in groups]
    return Canvas(width + 2 * MARGIN, height + 2 * MARGIN, moved, typeface)


def _node(box: Box, tone: Tone) -> Iterator[Ink]:
    node, form = box.part.node, FORMS.get(box.part.node.kind, "box")
    yield Patch(form, box.x, box.y, box.width, box.height, tone.fill, tone.edge, tone.dashed)
    x, y = box.x + box.width / 2, box.y + (box.height - LINE * (len(box.lines) - 1)) / 2
    if node.kind in SIGNED and box.listed:
        yield from _sign(node.kind, node.memory, box.x + SIGN / 2 + 4, box.y + box.height / 2)
        x += SIGN / 2
    elif node.kind in SIGNED:
        yield from _sign(node.kind, node.memory, x, y - LINE / 2)
        y += LINE / 2
    for row, line in enumerate(box.lines):
        yield Words(line, x, y + row * LINE, TYPE_SIZE, QUIET if tone is TONES["-"] else INK)
    across, down = (
        (1.0, 0.5) if box.listed else {"box": (1.0, 0.0), "ellipse": (0.88, 0.08), "diamond": (0.8, 0.2)}[form]
    )
    yield from _badge(tone, box.x + box.width * across, box.y + box.height * down)


def _sign(kind: str, memory: bool, x: float, y: float) -> Iterator[Ink]:
    """The arrows are strokes, since few fonts have the double one."""
    x -= 3 * memory
    if kind == "selector":
        yield Words("?", x, y, TYPE_SIZE + 2, INK, bold=True)
    for rise in {"sequence": (0.0,), "parallel": (-3.2, 3.2)}.get(kind, ()):
        yield from (Stroke(_moved(points, x, y + rise), INK, 1.3) for points in _ARROW)
    if memory:
        yield Words("*", x + (8 if kind == "selector" else 12), y, TYPE_SIZE + 1, INK)


def _badge(tone: Tone, x: float, y: float) -> Iterator[Ink]:
    if tone.sign:
        fill, ink = (PAPER, tone.edge) if tone.dashed else (tone.edge, PAPER)
        yield Patch("ellipse", x - 5.5, y - 5.5, 11, 11, fill, tone.edge)
        yield from (Stroke(_moved(points, x, y), ink, 1.3) for points in tone.sign)


def _legend(top: Subtree, statuses: str) -> Iterator[tuple[str, list[Ink]]]:
    """Only what the figure has."""
    parts = list(top.walk())
    for kind, fill in FILLS.items():
        if any(part.node.kind == kind for part in parts):
            sample = Patch(FORMS.get(kind, "box"), 0, -8.5, 28, 17, PAPER if statuses else fill, EDGE)
            yield kind, [sample, *_sign(kind, False, 14, 0)]
    notes = (
        ("*", "with memory", any(part.node.memory for part in parts)),
        ("†", GOES_ON, any(not part.node.needs_robot for part in parts)),
        ("(+n)", "nodes not drawn", any(part.hidden for part in parts)),
    )
    for sign, words, is_used in notes:
        if is_used:
            yield words, [Words(sign, 16, 0, TYPE_SIZE, INK)]
    for letter, tone in TONES.items():
        if statuses and any(statuses[part.place] == letter for part in parts):
            yield tone.words, [Patch("box", 0, -8.5, 28, 17, tone.fill, tone.edge, tone.dashed), *_badge(tone, 14, 0)]


def _moved(points: Points, x: float, y: float) -> Points:
    return tuple((across + x, down + y) for across, down in points)
