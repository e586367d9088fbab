"""Kill a busy desk again and again, and print each visitor who was told that they were checked in."""

import itertools
import os
import random
import signal
import sys
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

import apprise

from deploy.office.text_desk import TextDesk
from deploy.site.folder import open_site


def serve(site, life, pipe):
    desk = TextDesk(site, datetime.now(site.zone))
    for number in itertools.count():
        name = "Kim " + f"{life:03}{number:03}".translate(str.maketrans("0123456789", "bcdfgjklmn")).title()
        desk.say(f"I'm {name}, here to see Tom Bell")
        if "you're checked in" in desk.say("yes"):
            os.write(pipe, f"{name}\n".encode())
        desk.say("cancel")


def main(site, kills):
    # Forking spares each life its imports.
    apprise.Apprise("json://127.0.0.1")
    with closing(TextDesk(site, datetime.now(site.zone), rehearsal=True)) as desk:
        desk.say("check in")
    rng = random.Random(0)
    for life in range(kills):
        reading, writing = os.pipe()
        if not (child := os.fork()):
            signal.alarm(60)
            serve(site, life, writing)
        os.close(writing)
        with open(reading) as told:
            first = told.readline()
            time.sleep(rng.uniform(0, 0.04))
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            print(first + told.read(), end="", flush=True)


if __name__ == "__main__":
    main(open_site(Path(sys.argv[1])), int(sys.argv[2]))
