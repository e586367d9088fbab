"""Arguments that several commands share, and which site a command is about when it names none."""

import os
import stat
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deploy.site.plugins import built_in_robots
from perception.errors import InputError

if TYPE_CHECKING:
    from deploy.site.folder import Site
    from trees.recording.format import Header

MARKS = ("site.toml", "usher.sqlite")
"""A folder that has lost its settings is still a site, and must not pass for no site at all."""


def enclosing_site() -> Path | None:
    """The site that the working folder is in."""
    here = Path.cwd()
    # The shell's name for it leads back through a link, such as `recordings` on another disk.
    typed = Path(os.environ.get("PWD", here))
    starts = [here, typed] if os.path.realpath(typed) == str(here) else [here]
    folders = (folder for start in starts for folder in (start, *start.parents))
    return next((folder for folder in folders if any(os.path.lexists(folder / mark) for mark in MARKS)), None)


def named_or_enclosing(named: Path | None) -> Path | None:
    if named or not (found := enclosing_site()):
        return named
    # A site's extensions are code, and anyone can leave a file in a folder such as /tmp.
    owners = {(found / mark).lstat().st_uid for mark in MARKS if os.path.lexists(found / mark)}
    if found.stat().st_mode & stat.S_IWOTH and owners - {0, os.geteuid()}:
        raise InputError(f"{found}: anyone can write here, and its site is another user's; name the site to use.")
    typer.echo(f"usher: using the site in {found}.", err=True)
    return found


def named_or_example(named: Path | None) -> Path | None:
    """None stands for the example, which is used only outside every site."""
    if not (found := named_or_enclosing(named)):
        note = "no site is named and this folder is not in one, so this is the built-in example, which keeps nothing"
        typer.echo(f"usher: {note}.", err=True)
    return found


def named_only(named: Path | None) -> Path | None:
    """For a demo: a real robot performs only when it is asked to."""
    if not named and (found := enclosing_site()):
        typer.echo(f"usher: a demo plays on the built-in example; add --site {found} to use this site.", err=True)
    return named


def recorded_site(named: Path | None, header: "Header") -> "Site | None":
    """The site whose extensions a recorded tree had. The enclosing one is taken if the tree is not the plain one."""
    from deploy.site.folder import open_site
    from trees.engine.engine import Engine
    from trees.engine.spec import same_shape

    if not named and enclosing_site() and not same_shape(header.spec, Engine(header.config).spec):
        named = named_or_enclosing(None)
    return open_site(named) if named else None


_SITE_HELP = "The site's folder; by default the one that you are in, or else the built-in example."
SiteArgument = Annotated[Path | None, typer.Argument(callback=named_or_example, help=_SITE_HELP)]
DeskSite = Annotated[Path | None, typer.Argument(callback=named_or_enclosing, help=_SITE_HELP)]
"""For a command that plainly shows which site it has, and so need not say that it is the example."""
SiteOption = Annotated[Path | None, typer.Option(callback=named_or_example, help=_SITE_HELP)]
_KINDS = "|".join(plugin.name for plugin in built_in_robots())
Robot = Annotated[str | None, typer.Option(metavar=_KINDS, help="Or an extension's. By default, the site's.")]
Headless = Annotated[bool, typer.Option("--headless", help="Serve no console and open no browser.")]
Debug = Annotated[bool, typer.Option("--debug", help="Let the debugger intervene on a real robot.")]
RecordedSite = Annotated[Path | None, typer.Option(help="The site whose extensions the recorded tree had.")]
ModelFile = Annotated[Path, typer.Option("-o", "--output", help="Write the model here.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting for this run, as in motion.method=still."),
]
Seed = Annotated[int, typer.Option(min=0, max=2**32)]
Record = Annotated[Path | None, typer.Option(dir_okay=False, help="Record the run in this MCAP file.")]


def check_model_file(output: Path, *, force: bool) -> None:
    """Before training starts, so that minutes of it are not lost."""
    if output.is_dir() or not os.access(output.parent, os.W_OK):
        raise InputError(f"{output}: cannot be written; name a file in a folder that exists.")
    if output.exists() and not force:
        raise InputError(f"{output} exists; name another with -o, or replace it with --force.")
