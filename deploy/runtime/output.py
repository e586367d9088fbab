"""Results on standard output: for people, or as JSON Lines."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

import typer

from deploy.lab.figures import Figure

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

    def figures(self, figures: Iterable[Figure]) -> None:
        for figure in figures:
            extra = figure.beside | ({} if figure.trials is None else {"trials": figure.trials})
            others = "  ".join(f"{name} {value:.6g}" for name, value in extra.items())
            sentence = f"{figure.name:<36}{figure.ours:>10.4g} {figure.unit:<7}{others}".rstrip()
            # JSON has no infinity and no NaN.
            numbers = {name: n if math.isfinite(n) else None for name, n in ({"ours": figure.ours} | extra).items()}
            self.line("figure", sentence, name=figure.name, ours=numbers.pop("ours"), unit=figure.unit, **numbers)
