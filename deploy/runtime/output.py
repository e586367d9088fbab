"""Results on standard output: for people, or as JSON Lines."""

import json
from dataclasses import dataclass
from typing import Annotated

import typer

JsonFlag = Annotated[bool, typer.Option("--json", help="Write JSON Lines, and nothing else, to standard output.")]


def printable(text: str) -> str:
    """It may quote a file, whose control characters must not reach the terminal."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


@dataclass(frozen=True)
class Output:
    as_json: bool

    def line(self, type_: str, sentence: str, /, **fields: object) -> None:
        """Write `fields` under that type, or the sentence that says the same."""
        if self.as_json:
            print(json.dumps({"type": type_, **fields}, ensure_ascii=False), flush=True)
        elif sentence:
            print("\n".join(map(printable, sentence.split("\n"))), flush=True)
