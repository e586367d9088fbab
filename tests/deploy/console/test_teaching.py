from contextlib import closing

from playwright.sync_api import expect

from deploy.lab.browser import Served

MARKUP = "<b>tidy</b> {{ 6 * 7 }}"


def test_a_user_plays_demonstrator_with_the_mouse_and_names_the_goal(page, tmp_path):
    things = '[{ name = "pen", colour = "blue" }, { name = "book", colour = "yellow" }]'
    (tmp_path / "quiet.toml").write_text(f"settings.helping.things = {things}\n[staff]\nsteps = [{{ wait = 900 }}]")

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def square(column, row):
        return page.get_by_title(f"Column {column}, row {row}")

    def drag(block, column, row):
        page.get_by_role("button", name=block, exact=True).drag_to(square(column, row))
        expect(square(column, row)).not_to_have_text("")

    with closing(Served("demo", tmp_path / "quiet.toml", "--stay")) as served:
        page.goto(served.address + "robot")
        press("Play on screen")
        for block, column in [("pen", 5), ("book", 3), ("pen", 5)]:
            drag(block, column, column)
        press("Start from here")
        for column in (4, 3, 2):
            drag("pen", column, 5)
        press("Done")
        expect(page.get_by_text("Candidate goals")).to_be_visible()
        press("Yes")
        expect(page.get_by_text("Shown 1, approved 1")).to_be_visible()
        expect(page.get_by_text("You want the pen left of the book.")).to_be_visible()
        press("Name")
        page.get_by_label("Its name").fill(MARKUP)
        press("Save")
        expect(page.get_by_text(MARKUP, exact=True)).to_be_visible()
        press("Forget")
        press("Forget it and its demonstrations")
        expect(page.get_by_text("Shown 1, approved 1")).to_be_hidden()
    assert "Traceback" not in "".join(served.errors)
