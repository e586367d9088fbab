"""The manual as a site is complete and current."""

import re

from deploy.cli import reference
from deploy.manual.site import PAGES, site


def test_the_pages_that_are_made_from_the_code_are_current():
    for name, text in reference.pages().items():
        assert (PAGES / name).read_text() == text, "run `make manual`"


def test_every_page_is_in_the_menu():
    listed = re.findall(r'href="([\w-]+\.html)', re.search(r"<nav.*</nav>", site()["index.html"].decode(), re.S)[0])
    assert {name for name in site() if name.endswith(".html")} == {"index.html", *listed}


def test_every_link_and_picture_of_the_site_is_there_and_nothing_loads_from_elsewhere():
    for name in (name for name in site() if name.endswith(".html")):
        page = site()[name].decode()
        assert not re.search(r'src="https?:', page)
        for file, anchor in re.findall(r'(?:href|src)="(?!https?:|data:)([^"#]*)#?([^"]*)"', page):
            assert (file or name) in site(), f"{name}: {file}"
            assert not anchor or f'id="{anchor}"'.encode() in site()[file or name], f"{name}: {file}#{anchor}"


def test_it_is_written_to_a_new_folder_only(usher, tmp_path):
    assert usher("manual", tmp_path / "site").returncode == 0
    assert (tmp_path / "site" / "badges.html").read_bytes() == site()["badges.html"]
    again = usher("manual", tmp_path / "site")
    assert (again.returncode, "not empty" in again.stderr) == (2, True)
