"""How single sentences are understood, and what that costs.

The human-written sets are split by a checksum of the speaker or the text. The even half was used for tuning, and only
the odd half is scored here. `emergencies.tsv` is model-written and was tuned on. One in `--data` takes its place.
"""

import csv
import logging
import os
import tarfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np

from behaviours.config import TreeConfig
from behaviours.perceiving.routing import is_for_desk
from behaviours.receiving.listening import is_unmistakable
from deploy.lab.bench._sites import invented_name
from deploy.lab.bench._voices import overheard
from deploy.lab.figures import Figure, each_ms, memory_mb, timed
from deploy.runtime.progress import progress
from deploy.services.understanding.site_words import site_words, words_for
from deploy.site.folder import open_site
from knowledge.emergency.detection import kind_of
from knowledge.understanding.interpreter import Interpreter
from perception.percepts.speech import Asking, Heard, Meaning
from perception.sources.staff_list import Colleague
from perception.text import fold

STAFF = 10_000
Row = dict[str, str]
Trial = tuple[str, Asking, Callable[[Meaning], bool]]


def figures(data: Path | None) -> Iterator[Figure]:
    own = data and data / "emergencies.tsv"
    lines = (own if own and own.is_file() else Path(__file__).with_name("emergencies.tsv")).read_text("utf-8")
    reports = [line.split("\t") for line in lines.splitlines()]
    yield from _costs([row[-1] for row in reports[::3]])
    interpreter = Interpreter(site_words(open_site(None)))
    for kind, title in (("emergency", "emergencies"), ("lookalike", "look-alikes")):
        texts = [row[-1] for row in reports if row[0] == kind]
        meanings = [interpreter.interpret(Heard(text, "console")) for text in progress(texts, title)]
        beside = {
            "asked": _share([one.rival.startswith("emergency") for one in meanings]),
            "patterns": _share([bool(kind_of(text)) for text in texts]),
        }
        yield Figure(
            f"{title} that alert", _share([x.intent == "emergency" for x in meanings]), "%", len(texts), beside
        )
    for kind, title in (("cry", "cries for help"), ("chatter", "remarks")):
        texts = [text for _, text in overheard(kind)]
        meanings = [interpreter.interpret(Heard(text, "microphone")) for text in progress(texts, title)]
        stirs = [one.intent in ("emergency", "why") or is_unmistakable(one) for one in meanings]
        heeded = [stir and is_for_desk(one, {}) for stir, one in zip(stirs, meanings, strict=True)]
        beside = {"unfiltered": _share(stirs)}
        yield Figure(f"overheard {title} that are acted on", _share(heeded), "%", len(texts), beside)
    if not data or not (archive := data / "speech" / "sentences.tar.xz").is_file():
        logging.warning("the human-written sentences are left out: --data names no folder with speech/sentences.tar.xz")
        return
    for title, trials in human_trials(archive).items():
        meanings = [
            interpreter.interpret(Heard(text, "console"), asking) for text, asking, _ in progress(trials, title)
        ]
        yield Figure(
            title, _share([trial[2](one) for trial, one in zip(trials, meanings, strict=True)]), "%", len(trials)
        )


def human_trials(archive: Path) -> dict[str, list[Trial]]:
    sets = _odd_halves(archive)
    answers = {
        word: [row["text"] for row in sets["sgd_confirmations"] if row["answer"] == word] for word in ("yes", "no")
    }
    turns = [row for row in sets["restaurant8k_names"] if row["name"]]
    whole = [row for row in sets["evi_names"] if fold(row["heard"]) == fold(row["name"])]
    strays = [row["text"] for row in sets["clinc150"] if row["intent"] == "oos"]
    return {
        "a yes understood": [(text, "confirm", lambda one: one.intent == "yes") for text in answers["yes"]],
        "a no understood": [(text, "confirm", lambda one: one.intent == "no") for text in answers["no"]],
        "a no taken for yes": [(text, "confirm", lambda one: one.intent == "yes") for text in answers["no"]],
        "names in typed turns": [(x["text"], "name" if "name" in x["asked"] else "opening", _names(x)) for x in turns],
        "the same, all asked for": [(row["text"], "name", _names(row)) for row in turns],
        "names in transcripts": [(row["heard"], "name", _names(row)) for row in whole],
        "out of scope refused": [(text, "opening", _is_refused) for text in strays],
    }


def _names(row: Row) -> Callable[[Meaning], bool]:
    return lambda meaning: fold(meaning.name) == fold(row["name"])


def _is_refused(meaning: Meaning) -> bool:
    """The desk says that it does not know."""
    return meaning.intent == "none" or (meaning.intent == "topic" and not meaning.topic)


def _odd_halves(archive: Path) -> dict[str, list[Row]]:
    sets = {}
    with tarfile.open(archive) as files:
        for member in files:
            if member.name.endswith(".tsv") and (file := files.extractfile(member)):
                rows = csv.DictReader(file.read().decode().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
                sets[Path(member.name).stem] = [
                    x for x in rows if zlib.crc32(x.get("speaker", x.get("text", "")).encode()) % 2
                ]
    return sets


def _costs(texts: Sequence[str]) -> Iterator[Figure]:
    chance, words = Random(0), words_for(TreeConfig())
    staff = [Colleague(invented_name(chance), department=f"Unit {number % 80}") for number in range(STAFF)]
    texts = [*texts, *(f"Good morning, I'm {invented_name(chance)}, here to see {one.name}." for one in staff[:100])]
    before_mb = memory_mb(os.getpid())
    interpreter, load_ms = timed(lambda: Interpreter(words))
    yield Figure("loading", load_ms, "ms")
    yield Figure(f"taking in {STAFF} staff", timed(lambda: interpreter.know(staff, ()))[1], "ms")
    costs = each_ms(lambda text: interpreter.interpret(Heard(text, "console")), texts)
    yield Figure(
        "a sentence, median", float(np.median(costs)), "ms", len(costs), {"p95": float(np.percentile(costs, 95))}
    )
    yield Figure("memory added (PSS)", memory_mb(os.getpid()) - before_mb, "MB")


def _share(outcomes: Sequence[bool]) -> float:
    return 100 * sum(outcomes) / len(outcomes)
