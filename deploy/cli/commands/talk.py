"""`usher talk` and `usher questions`."""

import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from deploy.cli.options import SiteArgument
from deploy.runtime.output import JsonFlag, Output
from perception.percepts.speech import LONGEST_UTTERANCE, Heard

app = typer.Typer()


@app.command()
def talk(site: SiteArgument = None, json: JsonFlag = False) -> None:
    """Talk to the whole tree in the terminal, a line at a time, until Ctrl-D. It keeps and sends nothing."""
    from behaviours.commands.base import Start
    from behaviours.commands.office import Alert
    from deploy.office.text_desk import TextDesk
    from deploy.runtime.transcript import Transcript
    from deploy.site.folder import open_site

    opened, output = open_site(site), Output(json)

    def show(desk: TextDesk) -> None:
        for moment in () if json else desk.moments:
            for words in moment.said:
                print(f"Usher: {words}", flush=True)
            for order in moment.orders:
                if isinstance(order, Start) and isinstance(alert := order.command, Alert):
                    print(f"  [Alert to staff, not sent] {alert.title}. {' '.join(alert.text.split())}", flush=True)
        desk.moments.clear()

    with TemporaryDirectory(prefix="usher-") as state:
        scratch, now = replace(opened, state=Path(state)), datetime.now(opened.zone)
        with closing(TextDesk(scratch, now, rehearsal=True, explains=True)) as desk:
            desk.loop.services = [*desk.loop.services, *([Transcript(output)] if json else [])]
            desk.approach()
            show(desk)
            for line in _lines(prompt=sys.stdin.isatty() and not json):
                desk.say(Heard(line if len(line) <= LONGEST_UTTERANCE else "", "console"))
                show(desk)
    if json:
        output.line("summary", "", passed=True, ticks=desk.loop.ticks, tick_p99_ms=desk.loop.tick_p99_ms)


def _lines(*, prompt: bool) -> Iterator[str]:
    sys.stdin.reconfigure(errors="replace")  # type: ignore[union-attr]
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            yield input("You: " if prompt else "").strip("\ufeff \t\r")


@app.command()
def questions(
    site: SiteArgument = None,
    clear: Annotated[bool, typer.Option("--clear", help="Delete them all.")] = False,
    json: JsonFlag = False,
) -> None:
    """List the questions that the desk could not answer, most frequent first, to turn into topics."""
    from deploy.office import visitor_log
    from deploy.site.folder import open_site
    from knowledge.receiving import question_log

    opened, output = open_site(site, extended=False), Output(json)
    with visitor_log.reading(opened) as log:
        found = question_log.listed(log.database, opened.zone)
    if clear and found:
        with visitor_log.opened(opened) as log:
            question_log.clear(log.database)
    for one in () if clear else found:
        sentence = f"{one.times:>5}  {one.last_asked}  {one.text}"
        output.line("question", sentence, text=one.text, times=one.times, last_asked=one.last_asked.isoformat())
    output.line("summary", f"Questions {'deleted' if clear else 'kept'}: {len(found)}.", questions=len(found))
