"""Results on standard output: for people, or as JSON Lines."""

import json
from dataclasses import dataclass
from typing import Annotated

import typer

JsonFlag = Annotated[bool, typer.Option("--json", help="Write JSON Lines, and nothing else, to standard output.")]


@dataclass(frozen=True)
class Output:
    as_json: bool

    def line(self, type_: str, sentence: str, /, **fields: object) -> None:
        """Write `fields` under that type, or the sentence that says the same."""
        if self.as_json:
            print(json.dumps({"type": type_, **fields}, ensure_ascii=False), flush=True)
        elif sentence:
            print("".join(c if c.isprintable() or c == "\n" else " " for c in sentence), flush=True)
