"""The turns of phrase that mark each kind of question, in text that `spelling` has made plain."""

import re
from typing import Literal

Form = Literal["why", "why_not", "what_if", "differ", "doing", "did", "saw", "whether", "how_sure", "what_next"]
Who = Literal["me", "other", "another", "passer-by", "first", "second", "third", "fourth"] | int | None
PLACES: tuple[Who, ...] = ("first", "second", "third", "fourth")
_PERSON = "(person|visitor|man|woman|lady|guy|child|kid|girl|boy)"
_THEY = "(i|he|she|they|it|that|the|your|person)"


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b")


FORMS: dict[Form, re.Pattern[str]] = {
    "differ": _any(
        r"wh(at|ich)\b.*\b(would|had|needs?|needed|must|should|could)\b(?!.*\bif\b).*"
        r"\b(differ\w*|changed?|take|taken|ha[dsv]e? to|needs? to|needed|stopped|prevented|ma[dk]e you)",
        r"^(what|how) (should|could|can) (i|he|she|they)\b.*\b(have|for you|to (make|get|avoid))",
        r"(when|under what \w+) would you",
    ),
    "what_if": _any(
        r"(what|how|and) (about |happens )?if|^suppos(e|ing)|^imagine|^say (i|he|she|they|it) (had|was|were)",
        rf"would\b.*\bif|if\b.*\bwould|^had {_THEY}|would you\b.*\bhad {_THEY}|^if {_THEY} (\w+ )?(had|was|were)",
    ),
    "how_sure": _any(
        r"how (sure|certain|confident|likely|reliable|positive|accurate)|confidence|certainty|probability",
        r"you (\w+ )?(\d+ (% |percent )?)?(sure|certain|confident|positive)|^(sure|really)$",
        r"(could|might|can) you (be|have been) (wrong|mistaken)|(chances?|odds|possible)\b.*\b(wrong|mistaken?)",
    ),
    "why": _any(
        r"why|how come|how so|reasons?|reasoning|explain|justify|elaborate|what\b(?!.*\bwaiting).* for$|because$",
        r"what (\w+ )?(made|makes|caused|prompted|led|triggered|possessed|motivated|stopped|kept|prevented|set)",
        r"how (did|do|could|can) you (know|tell|decide)",
        r"what (basis|grounds|evidence)|your (thinking|logic)|tell me more",
        r"what (is|was) (the (point|purpose|cause)|behind|with)|how (is|was) it that|wh(at|ich)\b.* that (made|led)",
    ),
    "what_next": _any(
        r"what\b.*\b(next|afterwards|after (this|that))|^what (happens |comes )?(now|then)$|(now|then) what$",
        r"what\b.*\b(will you|you will|you (going|about|planning) to) do|your (next|plan)",
    ),
    "doing": _any(
        r"what\b.*\byou (\w+ )?(doing|up to|working on|busy with|waiting for)",
        r"what is (going on|happening)( here| now| right now)?$",
    ),
    "saw": _any(
        r"(what|who|whom)\b.*\byou (\w+ )?(?<!to )(see|saw|seen|seeing|noticed?|detect|detected|observed?)",
        r"(what|which) (\w+ ){0,2}(gesture|movement)|what did (i|he|she|they|person \d+) (just )?do",
        r"(did|do|can) you (see|notice) (me|any\w+|him|her|them)|how many people\b.*\b(see|saw)",
        r"how (far|close|near|fast)\b.*\b(was|am|were) (i|he|she|they|it|that|person)(?! from the)",
    ),
    "did": _any(
        r"what (did|have) you (\w+ )?(do|done|decide|decided)|what (just |has )?happened|what was that$",
        r"(who|when) did you",
    ),
    "whether": _any(r"^(did|have) you|^(was|is) (that|it|this)|^did (i|he|she|they|someone|anyone|person)"),
}
"""The first that matches wins."""

WHOM: dict[Who, re.Pattern[str]] = {
    **{place: _any(rf"{place} (one|{_PERSON})") for place in PLACES},
    "passer-by": _any(rf"passer\w*|(who|that) (\w+ )?(walk|went|pass)\w* (past|by)|{_PERSON} (walking|passing)"),
    "another": _any(
        rf"(other|another|previous) (one|people|{_PERSON})|(before|behind) me",
        r"my (friend|colleague|wife|husband|son|daughter|child)",
    ),
    "other": _any(rf"her|him|them|he|she|they|his|their|(that|the|this) {_PERSON}"),
    "me": _any("me|i|my|us|we|mine"),
}

COURTESY = _any(
    r"^((hi|hello|hey|sorry|excuse me|please|ok|okay|so|and(?! if)|but|well|um|er|oh|robot|pepper|usher|thanks"
    r"|thank you|good morning|good afternoon) )+",
    r"((can|could|would|will) you (please )?)?((?<!did you )(?<!not you )tell|show|give|let) (me|us)(?! more)( know)?",
    r"excuse me|to me(?= why)|please$|(can|could|may) i ask|would you mind( telling me)?",
    r"i (would like|want|need) to (know|understand)|i (was |am )?(wonder\w*|curious)",
    r"i (do|can) not (understand|get|see|know)",
)
"""What leads up to a question, and would be mistaken for part of it."""
IF = re.compile(rf"\b(?:if|suppose|supposing|imagine|^say|had(?= (?:{_THEY[1:]}\b))")
NEGATION = _any(r"not|no|fail(ed)? to|(stopped|kept|prevented) you|instead of|rather than|rul\w+ out")
IGNORING = _any(r"(ignor|snub|overlook|skip|blank|neglect)\w*")
PERCEIVING = _any(
    r"think|thought|see|saw|take|took|(seem|classif|recogni|label|believe|count)\w*",
    rf"(sure|certain|know) (that )?{_THEY}",
)
FRAMING = _any(
    r"explain\w*|(stopped|kept) you|what (\w+ )?prompted|(?<=  )still|(?<=you )still(?= \w)",
    r"(?<=it )still|the point|wave(?= (good )?bye| goodbye)",
)
"""Parts of a question that could be mistaken for the name of a decision."""
OTHERWISE_WHY = _any(r"^(what|how)\b.*\b(did you|were you|have you|made you|led you|you did)")
"""An open question about something that the robot did, in a form that is not listed."""
