"""`usher hear` and `usher models`."""

from dataclasses import asdict
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deploy.cli.options import SiteOption, named_or_enclosing
from deploy.runtime.output import JsonFlag, Output
from perception import limits
from perception.errors import InputError
from perception.percepts.speech import Asking, Heard, Meaning

if TYPE_CHECKING:
    from deploy.site.folder import Site
    from knowledge.understanding.interpreter import Interpreter

app = typer.Typer()


@app.command()
def hear(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="WAV, FLAC, MP3, M4A or Ogg files.")],
    text: Annotated[bool, typer.Option("--text", help="The files hold text, with an utterance on each line.")] = False,
    site: SiteOption = None,
    asking: Annotated[Asking, typer.Option(help="The question that each utterance answers.")] = "opening",
    json: JsonFlag = False,
) -> None:
    """Show what the desk makes of each utterance in some sound or text files. It keeps and sends nothing."""
    from deploy.site.folder import open_site

    opened, output = open_site(site), Output(json)
    if not text:
        _hear_sounds(files, opened, asking, output)
        return
    utterances = [(file, line) for file in files for line in _lines(file)]
    interpreter = _interpreter(opened)
    for file, line in utterances:
        _show(interpreter.interpret(Heard(line, "console"), asking), file, output)


@app.command()
def models(
    site: Annotated[
        Path | None, typer.Argument(callback=named_or_enclosing, help="Also learn this site's own languages.")
    ] = None,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Take the published files from this folder.")
    ] = None,
    speech: Annotated[bool, typer.Option(help="Include the recogniser, which is 2.5 GB to fetch.")] = True,
    json: JsonFlag = False,
) -> None:
    """Fetch, check and prepare the models. After that the desk needs no connection."""
    from deploy.robots.voice.voices import fetch_voices
    from deploy.services.speech.hearing import model_of
    from deploy.services.understanding.site_words import example_folders
    from deploy.site.folder import open_site
    from knowledge.understanding.learning import prepare
    from perception.models import models_folder
    from perception.people import models as seeing
    from perception.speech import recogniser
    from trees.engine.forking import explainer_for

    seeing.prepare(source, thorough=True)
    prepare(example_folders(open_site(site).folder), source, thorough=True)
    explainer_for(open_site(site).config).lexicon.prepare()
    for trouble in fetch_voices(open_site(site), source):
        typer.echo(f"usher: {trouble}", err=True)
    if speech:
        recogniser.prepare(model_of(open_site(site)), source, thorough=True)
    Output(json).line("models", f"The models are ready in {models_folder()}.", folder=str(models_folder()))


def _hear_sounds(files: list[Path], site: "Site", asking: Asking, output: Output) -> None:
    """A bad file does not keep the others from being heard."""
    from deploy.services.speech.hearing import FileHearing
    from perception.models import ModelError

    hearing, faults = FileHearing(site), []
    interpreter = cache(lambda: _interpreter(site))
    for file in files:
        try:
            for heard in hearing.hear(file, asking):
                _show(interpreter().interpret(heard, asking), file, output)
        except ModelError:
            raise
        except InputError as error:
            faults.append(f"{error} For a file of text, add --text." if file.suffix == ".txt" else str(error))
    if faults:
        raise InputError("\n".join(dict.fromkeys(faults)))


def _lines(file: Path) -> list[str]:
    """A blank line is an utterance too, so that the output stays in step with the file."""
    from perception.sources.tables import decoded

    if not (content := limits.TABLE.read(file)):
        raise InputError(f"{file}: the file is empty.")
    text = decoded(content, str(file)) if content.strip() else content.decode()
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n") if text else []


def _interpreter(site: "Site") -> "Interpreter":
    from deploy.office.sources import staff_of
    from deploy.office.survey import survey
    from deploy.services.understanding.site_words import site_words
    from knowledge.understanding.interpreter import Interpreter
    from knowledge.understanding.learning import prepare

    words, today = site_words(site), datetime.now(site.zone).date()
    prepare(words.folders)
    interpreter = Interpreter(words)
    interpreter.know(staff_of(site), (one for one in survey(site, today).coming if one.start.date() == today))
    return interpreter


def _show(meaning: Meaning, file: Path, output: Output) -> None:
    found = {name: value for name, value in asdict(meaning).items() if name not in ("heard", "asking")}
    details = [f"{name}: {value}" for name, value in found.items() if value and name not in ("intent", "kind")]
    sentence = f"{meaning.heard.text}\n    {', '.join([meaning.label, *details])}"
    output.line("meaning", sentence, file=str(file), text=meaning.heard.text, **found)
