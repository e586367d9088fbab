"""A site with invented staff and appointments, and the ways in which their names reach a desk."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random

from anyascii import anyascii

from deploy.site.folder import Site, open_site

Rows = Iterable[Sequence[str]]
# ruff: noqa: SIM905, RUF001


_FIRST = """
Aaliyah Aarav Adam Ahmed Aisha Alan Alejandro Alex Alice Amélie Amir Ana André Andrew Anika Anne Arjun Astrid Ben
Beatriz Björn Bo Carla Carlos Caroline Catherine Chen Chloé Chris Claire Daniel Daniela David Deepa Diego Dmitri Elena
Eleni Elif Elizabeth Emeka Emil Emily Emma Eric Eva Fatima Felix Fiona Francesca François Gabriel George Giulia Grace
Hana Hannah Hassan Helen Hiroshi Ian Ibrahim Inés Ingrid Isabel Ivan Jack James Jan Jane Javier Jean Jennifer Jin Joan
João John Jonas José Julia Julian Kai Karen Katarzyna Kenji Kofi Kwame Lars Laura Leila Leo Li Liam Lucy Luis Łukasz
Marco Maria Mario Mark Marta Mary Matthew Mei Michael Mohammed Nadia Naomi Ngozi Niamh Nina Noah Olga Oliver Olivia
Omar Oscar Pablo Paul Paula Peter Priya Rachel Rahul Raj Robert Rosa Ruth Sam Sara Seán Simon Siobhán Sofia Søren
Stephen Sunil Susan Tariq Thomas Tim Tom Valentina Victor Wei William Xin Yasmin Yuki Yusuf Zainab Zoë
""".split()
_COMMON = """
Adeyemi Ahmed Ali Andersson Baker Bell Bianchi Brown Carter Chen Clark Cohen Costa Davies Díaz Dubois Evans Fernández
Fischer García Gómez Green Gupta Haddad Hall Hansen Hill Hughes Ito Ivanov Jackson Jansen Johnson Jones Khan Kim King
Kowalski Kumar Lee Lewis Li López Martin Martínez McDonald Meyer Miller Moore Müller Murphy Nair Nguyen Nielsen Novák
O'Brien O'Neill Okafor Papadopoulos Park Patel Pérez Popescu Roberts Rodríguez Rossi Ruiz Santos Sato Schmidt Shah
Silva Singh Smith Suzuki Tanaka Taylor Thompson Walker Wang White Williams Wilson Wood Wright Yılmaz Young Zhang
""".split()
_STEMS = """
Ab Ald Ash Bar Beck Berg Black Brad Bro Cal Carl Cast Dal Dor East Fair Fer Gal Gold Gran Hal Har Holl Kal Kings Kov
Lang Lind Mal Mar Mont Mor Nak Nor Oak Pal Pet Ram Red Ros Sal Sand Stan Tak Thorn Val Wal West Win
""".split()
_ENDS = """
ado amura ani berg by croft dale elli enko er escu ez field ford gren ham ić ini land ley man mann more off opoulos ov
quist ridge sen ski son stein ton well wood worth
""".split()
_MISHEARD = """
m/n b/p d/t v/f v/b s/z th/f g/k l/r c/k ph/f y/i ee/i ie/y ck/k ll/l nn/n a/e a/u e/i o/u o/a er/a son/sen
""".split()


def site_of(folder: Path, staff: Rows, calendar: Rows) -> Site:
    """Each table starts with its headings."""
    for name, rows in (("staff", staff), ("calendar", calendar)):
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    settings = 'timezone = "UTC"\n[office]\ndirectory = "staff.csv"\nappointments = "calendar.csv"\n'
    (folder / "site.toml").write_text(settings)
    return open_site(folder)


def invented_name(rng: Random) -> str:
    """Two in five have a common surname, so near and exact namesakes are many."""
    surname = rng.choice(_COMMON) if rng.random() < 0.4 else rng.choice(_STEMS) + rng.choice(_ENDS)
    return f"{rng.choice(_FIRST)} {surname}"


def corrupted(clean: str, rng: Random) -> str:
    """Without accents or capitals, with one or two slips of ear or finger, and one time in five reversed."""
    text = anyascii(clean).lower()
    for _ in range(rng.choice((1, 1, 2))):
        text = rng.choice((_misheard, _mistyped))(text, rng)
    return " ".join(text.split()[:: -1 if rng.random() < 0.2 else 1])


def _misheard(text: str, rng: Random) -> str:
    ways = [way for pair in _MISHEARD for way in (pair.split("/"), pair.split("/")[::-1]) if way[0] in text]
    said, heard = rng.choice(ways)
    at = rng.choice([found.start() for found in re.finditer(said, text)])
    return text[:at] + heard + text[at + len(said) :]


def _mistyped(text: str, rng: Random) -> str:
    at, letter = rng.randrange(len(text) - 1), rng.choice("abcdefghijklmnopqrstuvwxyz")
    return text[:at] + rng.choice(("", letter, text[at] * 2)) + text[at + 1 :]
