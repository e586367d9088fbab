"""Which of a recipient's messages go next, and how several become one."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime

from deploy.office.letter import Letter
from deploy.site.folder import Site
from knowledge.receiving.outbox import Message

AT_ONCE, WITHIN_S = 5, 1800.0
"""So many letters of one kind go to one recipient without a pause."""
FIRST_PAUSE_S, LONGEST_PAUSE_S = 60.0, 300.0
LATE_AFTER_S = 600.0
MOST_TITLES = 3


class Pace:
    """Lets a stream of messages of one kind pile up for a while, so that they go as one."""

    def __init__(self) -> None:
        self._sent: defaultdict[tuple[str, str], list[float]] = defaultdict(list)

    def note(self, message: Message, t: float) -> None:
        self._sent[message.recipient, message.kind].append(t)
        for key in [key for key, times in self._sent.items() if t - times[-1] > WITHIN_S]:
            del self._sent[key]
        del self._sent[message.recipient, message.kind][: -2 * AT_ONCE]

    def allows(self, message: Message, t: float) -> bool:
        lately = [at for at in self._sent.get((message.recipient, message.kind), ()) if t - at < WITHIN_S]
        if not message.kind or len(lately) < AT_ONCE:
            return True
        return bool(t - lately[-1] >= min(LONGEST_PAUSE_S, FIRST_PAUSE_S * 2 ** (len(lately) - AT_ONCE)))

    def next_of(self, queue: Sequence[Message], t: float) -> list[Message]:
        """The oldest that may go, with the others of its kind. None overtakes an earlier one about the same visit."""
        first_about = {message.visit: message.id for message in reversed(queue)}
        free = [message for message in queue if message.visit is None or first_about[message.visit] == message.id]
        first = next((message for message in free if self.allows(message, t)), None)
        return [message for message in free if first and (message is first or "" != message.kind == first.kind)]


def letter_of(messages: Sequence[Message], site: Site, now: datetime) -> Letter:
    titles = list(dict.fromkeys(message.title for message in messages))
    title = "; ".join(titles[:MOST_TITLES])
    if len(messages) > min(len(titles), MOST_TITLES):
        title = site.phrase("message.gathered", title=title, count=len(messages))
    parts = [
        site.phrase("message.repeated", text=text, count=count) if count > 1 else text
        for text, count in Counter(message.text for message in messages).items()
    ]
    if now.timestamp() - messages[0].made > LATE_AFTER_S:
        written = datetime.fromtimestamp(messages[0].made, now.tzinfo)
        parts.append(site.phrase("message.delayed", time=f"{written:%Y-%m-%d %H:%M}"))
    identity = hashlib.sha256(repr([(message.id, message.made) for message in messages]).encode()).hexdigest()[:32]
    return Letter(title, "\n\n".join(parts), messages[0].urgent, identity)
