"""`usher ask`."""

from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.options import RecordedSite
from deploy.cli.sites import recorded_site
from deploy.runtime.output import JsonFlag, Output

app = typer.Typer()


@app.command()
def ask(
    recording: Path,
    questions: Annotated[list[str], typer.Argument(metavar="QUESTION...", help="Each in its own quotes.")],
    at: Annotated[float | None, typer.Option(min=0, help="Ask this many seconds into the run.")] = None,
    site: RecordedSite = None,
    json: JsonFlag = False,
) -> None:
    """Answer each question as the robot would have at the end of a recording."""
    from contextlib import closing

    from deploy.runtime.extensions import builder
    from perception.errors import InputError
    from perception.percepts.speech import LONGEST_UTTERANCE
    from trees.engine.forking import explainer_for
    from trees.recording.reader import Recording

    if any(len(question) > LONGEST_UTTERANCE for question in questions):
        raise InputError(f"a question may be at most {LONGEST_UTTERANCE} characters long.")
    with closing(Recording(recording)) as opened:
        build = builder(recorded_site(site, opened.header))
        explainer = explainer_for(opened.header.policy, opened.notable(until=at), build, opened.header.outline)
    for question in questions:
        answer = explainer.answer(question)
        evidence = [item.plain() for item in answer.evidence]
        Output(json).line(
            "answer", answer.text, question=question, kind=answer.kind, text=answer.text, evidence=evidence
        )
