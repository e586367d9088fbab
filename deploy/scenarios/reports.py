"""A suite's results, as a table and as JUnit XML."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from deploy.runtime.output import Output
from deploy.runtime.overwriting import check_replaceable
from deploy.scenarios.suite import Result
from perception.errors import InputError

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def summarise(output: Output, results: Sequence[Result], seconds: float) -> None:
    heading = ("scenario", *results[0].case.shown, "result", "desk time", "took")
    rows = [
        (one.case.scenario, *one.case.shown.values(), one.outcome, f"{one.desk_s:.1f} s", f"{one.wall_s:.1f} s")
        for one in results
    ]
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]

    def laid_out(row: Sequence[str]) -> str:
        return "  ".join([*map(str.ljust, row[:-2], widths), *map(str.rjust, row[-2:], widths[-2:])])

    if not output.as_json:
        output.line("", laid_out(heading))
    for one, row in zip(results, rows, strict=True):
        output.line(
            "result",
            laid_out(row),
            scenario=one.case.scenario,
            settings=one.case.shown,
            passed=one.outcome == "passed",
            outcome=one.outcome,
            failures=one.failures,
            seconds=round(one.wall_s, 2),
            recording=one.recording and str(one.recording),
        )
    complaints = [f"{one.case.name}: {failure}" for one in results for failure in one.failures]
    counts = Counter(one.outcome for one in results)
    tally = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
    output.line(
        "summary",
        "".join(map(_details, results)) + f"\n{tally} in {seconds:.1f} s.",
        passed=counts["passed"] == len(results),
        ticks=sum(one.ticks for one in results),
        tick_p99_ms=max(one.tick_p99_ms for one in results),
        failures=complaints,
        outcomes=counts,
    )


def _details(result: Result) -> str:
    lines = [*result.failures, *([f"usher replay {shlex.quote(str(result.recording))}"] if result.recording else [])]
    return "\n  ".join([f"\n{result.case.name}:", *lines]) + "\n" if lines else ""


def check_junit_file(path: Path) -> None:
    """Before the suite is played, so that its results are not lost."""
    path.parent.mkdir(parents=True, exist_ok=True)
    check_replaceable(path, b"<", "an XML file")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"{path}: cannot be written.")


def write_junit(path: Path, results: Sequence[Result], seconds: float) -> None:
    counts = Counter(one.outcome for one in results)
    totals = {"tests": len(results), "failures": counts["failed"], "errors": counts["error"], "time": f"{seconds:.3f}"}
    root = Element("testsuites", {name: str(total) for name, total in totals.items()})
    suite = _add(root, "testsuite", name="usher demo", skipped=counts["skipped"], **totals)
    for one in results:
        case = one.case
        test = _add(
            suite, "testcase", classname=case.scenario, name=case.name, file=case.path, time=f"{one.wall_s:.3f}"
        )
        if one.outcome == "skipped":
            _add(test, "skipped", message="the suite was interrupted")
        elif one.failures:
            kind, told = "failure" if one.outcome == "failed" else "error", "\n".join(one.failures)
            _add(test, kind, told, message=one.failures[0].strip().splitlines()[-1])
        # Jenkins and GitLab offer a file that is named in this way.
        attachment = f"\n[[ATTACHMENT|{one.recording}]]" if one.recording else ""
        _add(test, "system-out", one.transcript + attachment)
    indent(root)
    ElementTree(root).write(path, "utf-8", xml_declaration=True)


def _add(parent: Element, tag: str, text: str = "", /, **attributes: object) -> Element:
    element = SubElement(parent, tag, {name: _NOT_XML.sub(" ", str(value)) for name, value in attributes.items()})
    element.text = _NOT_XML.sub(" ", text)
    return element
