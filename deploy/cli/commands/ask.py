"""`usher ask`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deploy.cli.options import RecordedSite, recorded_site
from deploy.runtime.output import JsonFlag, Output
from perception.errors import InputError

if TYPE_CHECKING:
    from knowledge.explanations.explainer import Explainer

app = typer.Typer()


class Who(StrEnum):
    STAFF = "staff"
    VISITOR = "visitor"


@app.command()
def ask(
    recording: Annotated[Path, typer.Argument(help="A recording, or a site's folder for all that it has kept.")],
    questions: Annotated[list[str], typer.Argument(metavar="QUESTION...", help="Each in its own quotes.")],
    at: Annotated[float | None, typer.Option(min=0, help="Ask this many seconds into the run.")] = None,
    asker: Annotated[
        Who | None, typer.Option(help='By default, a question of a recording with "me" in it is the last visitor\'s.')
    ] = None,
    site: RecordedSite = None,
    json: JsonFlag = False,
) -> None:
    """Answer each question as the robot would have at the end of a recording."""
    from perception.percepts.speech import LONGEST_UTTERANCE

    if any(len(question) > LONGEST_UTTERANCE for question in questions):
        raise InputError(f"a question may be at most {LONGEST_UTTERANCE} characters long.")
    if (recording / "site.toml").is_file():
        if at is not None:
            raise InputError(
                '--at is for one recording. Of a site, name the time in the question: "at 9:20 yesterday".'
            )
        explainer = _of_site(recording)
    else:
        explainer = _of_recording(recording, at, site)
    explainer.asked_by = asker.value if asker else explainer.asked_by
    for question in questions:
        answer = explainer.answer(question)
        fields = {"kind": answer.kind, "text": answer.text, "evidence": [item.plain() for item in answer.evidence]}
        Output(json).line("answer", answer.text, question=question, **fields, follow_ups=answer.follow_ups)


def _of_recording(path: Path, at: float | None, site: Path | None) -> "Explainer":
    from contextlib import closing

    from deploy.runtime.extensions import builder
    from knowledge.explanations.explainer import Explainer
    from knowledge.reasons.records import MOST_TRACES
    from trees.engine.forking import chronicle_for
    from trees.recording.index import Index
    from trees.recording.reader import Recording

    with closing(Recording(path)) as opened:
        if missing := opened.missing(until=at):
            raise InputError(f"{path}: {missing}, so an answer could be false.")
        build, moments = builder(recorded_site(site, opened.header)), opened.notable(until=at)
        chronicle = chronicle_for(opened.header.config, moments, build, opened.header.spec)
    return Explainer(chronicle.record, chronicle.voice, Index(path, build) if len(moments) == MOST_TRACES else None)


def _of_site(folder: Path) -> "Explainer":
    from datetime import datetime

    from deploy.runtime.extensions import builder
    from deploy.runtime.progress import progress
    from deploy.site.folder import open_site
    from knowledge.explanations.explainer import Explainer
    from trees.engine.forking import chronicle_for
    from trees.recording.index import Index

    site = open_site(folder)
    index, chronicle = Index(site.recordings, builder(site)), chronicle_for(site.config, build=builder(site))
    if not index.summaries(lambda names: progress(names, "reading recordings")):
        raise InputError(f"{site.recordings}: there are no recordings to answer from.")
    chronicle.record.now = datetime.now(site.zone)
    chronicle.record.since = chronicle.record.now.timestamp()
    return Explainer(chronicle.record, chronicle.voice, index, "staff")
