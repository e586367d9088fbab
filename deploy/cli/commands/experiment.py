"""`usher experiment`, `usher export` and `usher report`."""

from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.options import Debug, Robot, named_or_enclosing
from deploy.runtime.output import JsonFlag, Output
from deploy.scenarios.experiments import data_folder_of, example_names, find_experiment
from perception.errors import InputError

app = typer.Typer()
experiment = typer.Typer(no_args_is_help=True, help="Run a user study that one file describes.")
app.add_typer(experiment, name="experiment")

_EXAMPLES = ", ".join(example_names())
File = Annotated[str, typer.Argument(help=f"An experiment's file, or an example: {_EXAMPLES}.")]
Data = Annotated[Path | None, typer.Option(file_okay=False, help="Its data folder; by default NAME-data beside it.")]
_SITE_HELP = "The site whose robot and settings it uses; by default the one that you are in, or else the example."
Site = Annotated[Path | None, typer.Option(callback=named_or_enclosing, help=_SITE_HELP)]
Sources = Annotated[
    list[Path], typer.Argument(help="An experiment's file or data folder; or recordings, trials, or folders of them.")
]
Folder = Annotated[Path, typer.Option("-o", "--output", file_okay=False, help="Write into this folder.")]


@experiment.command()
def new(
    file: Annotated[Path, typer.Argument(help="The file to write.")],
    like: Annotated[str, typer.Option(help=f"The example to copy: {_EXAMPLES}.")] = "motion-impressions",
) -> None:
    """Write a copy of an example, to change."""
    if file.exists():
        raise InputError(f"{file} exists; choose another name.")
    file.write_bytes(find_experiment(like).read_bytes())
    typer.echo(f"Wrote {file}. Change it, and see its schedule with `usher experiment check {file}`.")


@experiment.command()
def check(file: File, site: Site = None, robot: Robot = None, json: JsonFlag = False) -> None:
    """Check the file, and list each participant's order of conditions."""
    from deploy.services.experiments.conditions import block_size, order_of, treatments
    from deploy.services.experiments.plan import read_plan
    from deploy.site.folder import open_site

    output, plan = Output(json), read_plan(path := find_experiment(file))
    treatments(plan, path, open_site(site), robot)
    for slot in range(plan.participants):
        order = order_of(plan, slot)
        output.line("order", f"{slot + 1:>4}  {'; '.join(order)}", place=slot + 1, conditions=order)
    uneven = plan.participants % (block := block_size(plan))
    sentence = f"{plan.title}: {plan.participants} participants, with {len(order)} trial{'s' * bool(order[1:])} each."
    sentence += f" The design is balanced only with a multiple of {block}." * bool(uneven)
    output.line("summary", sentence, participants=plan.participants, trials=len(order), block=block)


@experiment.command()
def run(
    file: File,
    site: Site = None,
    data: Data = None,
    robot: Robot = None,
    camera: Annotated[str | None, typer.Option(metavar="SOURCE", help="As for `usher run`.")] = None,
    debug: Debug = False,
) -> None:
    """Run participant after participant from the console. Run it again to go on where it stopped."""
    from deploy.scenarios.experiments import running
    from deploy.services.experiments.conditions import treatments
    from deploy.services.experiments.data import DataFolder
    from deploy.services.experiments.plan import read_plan
    from deploy.site.folder import open_site

    plan = read_plan(path := find_experiment(file))
    conditions, folder = treatments(plan, path, open_site(site), robot), DataFolder(data or data_folder_of(path))
    with folder.locked():
        folder.adopt(plan, path)
        typer.echo(f"The data is kept in {folder.path.resolve()}. Ctrl-C stops; the same command goes on.", err=True)
        running.run(plan, conditions, folder, camera, debug=debug)
    done = sum(one.status == "complete" for one in folder.participants())
    typer.echo(f"{done} of {plan.participants} participants are complete.")


@experiment.command()
def withdraw(file: File, participant: Annotated[str, typer.Argument(help="Such as P07.")], data: Data = None) -> None:
    """Delete all that is kept of a participant."""
    from deploy.services.experiments.data import DataFolder
    from deploy.services.experiments.session import Session
    from deploy.site.toml import choices

    folder = DataFolder(data or data_folder_of(find_experiment(file)))
    plan, participant = folder.plan(), participant.upper()
    with folder.locked():
        session = Session(plan, folder, lambda job: job())
        if participant not in session.everyone:
            raise InputError(f"{folder.path} has no {participant}; {choices(participant, list(session.everyone))}.")
        session.withdraw(participant)
    typer.echo(f"{participant} is deleted. Export again, and delete any earlier export or report.")


@app.command()
def export(
    sources: Sources,
    output: Folder,
    words: Annotated[bool, typer.Option(help="Include what was said, where a recording holds it.")] = True,
    json: JsonFlag = False,
) -> None:
    """Write tidy CSV tables, with a data dictionary."""
    from deploy.lab.analysis.sources import open_sources
    from deploy.lab.analysis.tables import write_tables

    for path, rows in write_tables(open_sources(sources), output, words=words).items():
        Output(json).line("table", f"{path}: {rows} row{'s' * (rows != 1)}", file=str(path), rows=rows)


@app.command()
def report(sources: Sources, output: Folder, json: JsonFlag = False) -> None:
    """Plot the conditions and compare them, with effect sizes and intervals."""
    from deploy.lab.analysis.comparing import analysed
    from deploy.lab.analysis.report import write_report
    from deploy.lab.analysis.sources import open_sources

    findings = analysed(open_sources(sources))
    page = write_report(findings, output)
    for result in findings.results:
        for test in result.tests:
            Output(json).line("test", f"{result.outcome.column}: {test}", outcome=result.outcome.column, **test.row())
    Output(json).line("summary", f"The report is {page}", file=str(page))
