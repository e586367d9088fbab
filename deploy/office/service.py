"""The back office, which serves look-ups, the log and every message."""

from deploy.runtime.remote import hosted
from deploy.runtime.service import Service, Setup


def start(setup: Setup) -> Service:
    return hosted("deploy.office.worker:Office", setup, ("notifier", "office"))
