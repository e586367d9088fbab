"""How words sound, in the phones of the CMU dictionary. eSpeak NG reads those that it lacks, and adds an accent."""

import re
import subprocess
from collections.abc import Sequence

from perception.errors import InputError

ACCENTS = ("en-us", "en-gb")
_PHONES = dict(
    pair.split("=")
    for pair in """a=AE a#=AH aa=AE A:=AA A@=AA+R A~=AA+N 0=AA O=AO O:=AO O2=AO O@=AO+R o@=AO+R O~=AO+N o=OW oU=OW
    OI=OY aI=AY aI@=AY+AH aI3=AY+ER aU=AW aU@=AW+ER E=EH E2=EH e=EH e@=EH+R eI=EY 3=ER 3:=ER @=AH @2=AH @5=AH @-=AH
    @L=AH+L V=AH I=IH I2=IH I#=IH i=IY i:=IY i::=IY i@=IY+AH i@3=IH+R U=UH U@=UH+R u=UW u:=UW n-=AH+N p=P b=B t=T t2=T
    t#=T ?=T d=D k=K x=K g=G f=F v=V T=TH D=DH s=S z=Z S=SH Z=ZH h=HH tS=CH dZ=JH m=M n=N N=NG l=L l#=L r=R r-=R w=W
    j=Y""".split()  # noqa: SIM905
)
_WITHOUT_R = {"3": "AH", "A@": "AA", "O@": "AO", "o@": "AO", "e@": "EH", "i@3": "IH+AH", "U@": "UH", "aI3": "AY+AH"}
_MARKS = re.compile(r"[',%=;!|]")


def pronunciations(words: Sequence[str]) -> dict[str, list[str]]:
    """For each word, its phones in each accent. Words hold only ASCII letters, digits and apostrophes."""
    readings = [_read(words, accent) for accent in ACCENTS] if words else []
    return {word: [phones for phones in ways if phones] for word, *ways in zip(words, *readings, strict=True)}


def _read(words: Sequence[str], accent: str) -> list[str]:
    command = ["espeak-ng", "-q", "-x", "--sep=_", "-v", accent]
    try:
        lines = subprocess.run(
            command, input="\n".join(words) + "\n", capture_output=True, text=True, check=True
        ).stdout
    except FileNotFoundError:
        raise InputError("the microphone needs eSpeak NG to pronounce names; install the espeak-ng package.") from None
    table = _PHONES | (_WITHOUT_R if accent == "en-gb" else {})
    symbols = (re.split(r"[_ ]", _MARKS.sub("", line)) for line in lines.splitlines())
    phones = (" ".join(table[symbol] for symbol in word if symbol in table) for word in symbols)
    return [word.replace("+", " ").replace("R R", "R") for word in phones]
