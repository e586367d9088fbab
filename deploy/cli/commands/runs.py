"""`usher compare` and `usher coverage`."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from deploy.cli.commands.tree import Depth, draw, format_of
from deploy.cli.options import RecordedSite, named_only, recorded_site
from deploy.runtime.output import JsonFlag, Output

if TYPE_CHECKING:
    from trees.runs.comparison import Comparison
    from trees.runs.coverage import Coverage

app = typer.Typer()
Open = Annotated[bool, typer.Option("--open", help="Then show it in the debugger.")]
CONTEXT = 2


@app.command()
def compare(first: Path, second: Path, open_: Open = False, site: RecordedSite = None, json: JsonFlag = False) -> None:
    """Show how two recorded runs differ, and exit 1 if they do."""
    from knowledge.reasons.obstacles import Shape
    from trees.runs import comparison
    from trees.runs.history import merged, read_history

    runs = read_history(first), read_history(second)
    found = comparison.compare(Shape(merged(run.spec for run in runs)), *runs)
    _tell_differences(found, (first, second), Output(json))
    if open_:
        _show([first, second], site, "Compare")
    raise typer.Exit(1 if found.differs and not open_ else 0)


def _tell_differences(found: "Comparison", paths: tuple[Path, Path], output: Output) -> None:
    from trees.drawing.subtree import name_of, path_of
    from trees.runs.comparison import abridged

    spec, sides = found.shape.spec, (("first", "-"), ("second", "+"))
    _heading(output, f"- {paths[0]}\n+ {paths[1]}", True)
    _heading(output, "\nSettings", found.settings)
    for key, one, other in found.settings:
        output.line("setting", f"  {key}: {one} → {other}", key=key, first=one, second=other)
    _heading(output, "\nTranscript", found.first_difference is not None)
    for part in abridged(found.lines, CONTEXT) if found.first_difference is not None else ():
        if isinstance(part, int):
            _heading(output, f"  … {part} the same", True)
        elif line := part[0] or part[1]:
            side, sign = ("both", " ") if all(part) else sides[part[0] is None]
            who = {"said": "Robot: ", "heard": "Visitor: ", "alert": "Alert: "}.get(line.kind, "")
            sentence = f"{sign} {line.t:7.2f} s  {who}{line.words}"
            output.line("line", sentence, run=side, t=round(line.t, 3), kind=line.kind, text=line.text)
    _heading(output, "\nReached in only one", found.reached[0] != found.reached[1])
    for number, (side, sign) in enumerate(sides):
        for node in found.only(number):
            output.line("reached", f"{sign} {path_of(spec, node)}", run=side, node=path_of(spec, node))
    _heading(output, "\nTime running", found.running_s)
    for node, (before, after) in found.running_s.items():
        sentence = f"  {name_of(spec, node):<20} {before:8.1f} s → {after:.1f} s"
        output.line("branch", sentence, node=path_of(spec, node), first_s=round(before, 3), second_s=round(after, 3))
    output.line("summary", f"\n{found.verdict}", same=not found.differs, shift_s=round(found.shift_s, 3))


@app.command()
def coverage(
    runs: Annotated[
        list[str] | None,
        typer.Argument(help="Scenarios, recordings and folders of either; by default every built-in scenario."),
    ] = None,
    node: Annotated[str | None, typer.Option(help="Count only this subtree.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Draw it in this file, such as an SVG.")] = None,
    depth: Depth = None,
    least: Annotated[float, typer.Option("--fail-under", min=0, max=100, help="Exit 1 below this percentage.")] = 0,
    keep: Annotated[Path | None, typer.Option(file_okay=False, help="Keep the scenarios' recordings here.")] = None,
    open_: Open = False,
    site: Annotated[Path | None, typer.Option(help="Play the scenarios with this site's tree, simulated.")] = None,
    json: JsonFlag = False,
) -> None:
    """Name the nodes that a set of scenarios or recordings never reached."""
    from deploy.runtime.extensions import builder
    from deploy.scenarios import built_in_names
    from deploy.site.folder import open_site
    from knowledge.reasons.obstacles import Shape
    from trees.drawing.subtree import find
    from trees.engine.engine import Engine
    from trees.runs.coverage import Coverage
    from trees.runs.history import merged, read_history

    chosen, (recordings, scenarios) = format_of(output), _sorted_out(runs or list(built_in_names()))
    histories = [read_history(path) for path in recordings]
    if scenarios and node and not histories:
        # Before minutes of playing.
        opened = open_site(site)
        find(Engine(opened.config, builder(opened)).spec, node)
    with TemporaryDirectory(prefix="usher-coverage-") as scratch:
        played = _played(scenarios, named_only(site), keep or Path(scratch)) if scenarios else []
        histories += map(read_history, played)
        found = Coverage.of(Shape(merged(run.spec for run in histories)), histories)
        top = find(found.shape.spec, node) if node else 0
        percent = _tell_gaps(found, top, len(histories), Output(json))
        if output:
            draw(found.shape.spec, top, found.letters, chosen, output, depth=depth)
        if open_:
            _show([*recordings, *played], site, "Coverage")
    raise typer.Exit(1 if percent < least else 0)


def _sorted_out(names: list[str]) -> tuple[list[Path], list[str]]:
    """The recordings, and the scenarios. A folder that holds scenarios stands for those alone."""
    from deploy.scenarios import built_in_names

    recordings, scenarios = list[Path](), []
    for name in names:
        path = Path(name)
        inside = sorted(path.glob("*.mcap")) if name not in built_in_names() and not any(path.glob("*.toml")) else []
        if inside or (path.suffix.lower() == ".mcap" and not path.is_dir()):
            recordings += inside or [path]
        else:
            scenarios.append(name)
    return list({path.resolve(): path for path in recordings}.values()), scenarios


def _played(names: list[str], site: Path | None, folder: Path) -> list[Path]:
    """In the simulator, whichever robot the site has. One that fails still counts, for what it reached."""
    from tqdm import tqdm

    from deploy.robots.settings import SIMULATOR
    from deploy.scenarios.cases import cases_of
    from deploy.scenarios.suite import Staging, run_suite
    from perception.errors import InputError

    cases = cases_of(names, site_folder=site)
    playing = run_suite(cases, Staging(SIMULATOR if site else None, site), keep=folder, every=True)
    results = sorted(tqdm(playing, total=len(cases), unit="scenario", leave=False), key=lambda one: one.case.number)
    for result in results:
        if result.outcome == "skipped":
            raise typer.Exit(130)
        if result.outcome == "error":
            raise InputError(f"{result.case.name} could not be played: {result.failures[0]}")
        if result.failures:
            typer.echo(f"usher: {result.case.name} failed: {result.failures[0]}", err=True)
    return [result.recording for result in results if result.recording]


def _tell_gaps(found: "Coverage", top: int, runs: int, output: Output) -> float:
    from trees.drawing.subtree import name_of, path_of
    from trees.runs.activity import branches

    shape, spec, (reached, count) = found.shape, found.shape.spec, found.count(top)
    _heading(output, "Never reached", found.gaps(top))
    for gap in found.gaps(top):
        size = len(shape.under(gap))
        sentence = f"  {path_of(spec, gap)}" + f"  (and {size - 1} below it)" * (size > 1)
        output.line("unreached", sentence, node=path_of(spec, gap), nodes=size)
    _heading(output, "\nReached", branches(shape, top))
    for branch in branches(shape, top):
        own, size = found.count(branch)
        sentence = f"  {name_of(spec, branch):<20} {own:4} of {size}"
        output.line("branch", sentence, node=path_of(spec, branch), reached=own, nodes=size)
    sentence = (
        f"\n{reached} of {count} nodes were reached ({100 * reached // count}%) in {runs} run{'s' * (runs != 1)}."
    )
    output.line("summary", sentence, reached=reached, nodes=count, runs=runs)
    return 100 * reached / count


def _heading(output: Output, text: str, wanted: object) -> None:
    if wanted and not output.as_json:
        output.line("", text)


def _show(paths: list[Path], site: Path | None, tab: str) -> None:
    from deploy.console.live import show
    from trees.recording.probed_timeline import probed_metadata
    from trees.recording.reader import Recording

    extended = None
    if probed_metadata(paths[0]) is None:
        with closing(Recording(paths[0])) as opened:
            extended = recorded_site(site, opened.header)
    show(paths[0], extended, beside=tuple(paths[1:]), first_tab=tab)
