"""WCAG 2.2 AA, as far as axe-core can tell. `.ci/run` fetches it, and it is never committed."""

from pathlib import Path

import pytest

AXE = Path(__file__).parents[1] / ".axe/node_modules/axe-core/axe.min.js"
RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
needs_axe = pytest.mark.skipif(not AXE.exists(), reason="needs axe-core: npm install --prefix .axe axe-core")


def violations(page):
    """Each broken rule, with the elements that break it. The test is skipped without axe-core."""
    if not AXE.exists():
        pytest.skip(needs_axe.kwargs["reason"])
    if not page.evaluate("() => Boolean(window.axe)"):
        page.evaluate(AXE.read_text())
    run = "rules => axe.run({runOnly: rules, resultTypes: ['violations']}).then(result => result.violations)"
    return [(one["id"], [node["html"] for node in one["nodes"]]) for one in page.evaluate(run, RULES)]
