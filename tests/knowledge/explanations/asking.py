"""Questions about a built-in scenario, asked after its end."""

from functools import cache

from deploy.lab.bench.questions import played
from trees.engine.forking import explainer_for


@cache
def after(scenario):
    header, moments = played(scenario)
    return explainer_for(header.config, moments)


def ask(scenario, question, asker="staff"):
    explainer = after(scenario)
    explainer.asked_by = asker
    explainer.forget_thread()
    return explainer.answer(question)
