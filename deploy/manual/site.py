"""The manual's Markdown as web pages, which need no server and load nothing from elsewhere."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path, PurePosixPath

from jinja2 import Environment, FileSystemLoader
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

FOLDER = Path(__file__).parent
PAGES, CONTENTS = FOLDER / "pages", "README.md"
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


@dataclass
class Section:
    """What a search finds."""

    address: str
    page: str
    heading: str
    text: str = ""


@cache
def site() -> dict[str, bytes]:
    """Each file's content, by its name."""
    pages = {_address(path.name): _parsed(path) for path in (*PAGES.glob("*.md"), FOLDER / "CHANGELOG.md")}
    template = Environment(loader=FileSystemLoader(FOLDER), autoescape=True).get_template("page.html")
    menu = list(_menu(pages[_address(CONTENTS)]))
    files = {path.name: path.read_bytes() for path in PAGES.iterdir() if path.is_file() and path.suffix != ".md"}
    files |= {name: (FOLDER / name).read_bytes() for name in ("manual.css", "search.js")}
    for address, tokens in pages.items():
        body = Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
        files[address] = template.render(title=_words(tokens[1]), address=address, menu=menu, body=body).encode()
    sections = [vars(one) for address, tokens in sorted(pages.items()) for one in _sections(address, tokens)]
    return files | {"sections.js": f"const SECTIONS = {json.dumps(sections)};".encode()}


def anchor_of(heading: str) -> str:
    """As GitHub makes it, so that a link works in both places."""
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


def _address(link: str) -> str:
    if link.startswith(("http:", "https:", "#")):
        return link
    file, mark, anchor = link.partition("#")
    name = PurePosixPath(file).name
    return ("index.html" if name == CONTENTS else re.sub(r"\.md$", ".html", name).lower()) + mark + anchor


def _parsed(path: Path) -> list[Token]:
    tokens = _MARKDOWN.parse(path.read_text("utf-8"))
    for opening, inner in pairwise(tokens):
        if opening.type == "heading_open":
            opening.attrs["id"] = anchor_of(_words(inner))
        for link in inner.children or ():
            if link.type == "link_open":
                link.attrs["href"] = _address(str(link.attrs["href"]))
    return tokens


def _words(token: Token) -> str:
    return "".join(" " if one.type == "softbreak" else one.content for one in token.children or [token])


def _menu(contents: list[Token]) -> Iterator[tuple[str, str]]:
    """The contents page's headings, which have no address, and the link that begins each of its rows."""
    for before, opening, inner in zip(contents, contents[1:], contents[2:], strict=False):
        if opening.type == "heading_open":
            yield "", _words(inner)
        elif (before.type, opening.type) == ("tr_open", "td_open") and inner.children:
            yield str(inner.children[0].attrs["href"]), _words(inner)


def _sections(address: str, tokens: list[Token]) -> list[Section]:
    sections: list[Section] = []
    for opening, inner in pairwise(tokens):
        if opening.type == "heading_open":
            sections.append(Section(f"{address}#{opening.attrs['id']}", _words(tokens[1]), _words(inner)))
        elif words := _words(inner):
            sections[-1].text += f"{words} "
    return sections
