"""What the robot answers, and the questions that it could not."""

from functools import partial

from nicegui import ui
from pydantic import ValidationError

from behaviours.languages.texts import english_name, versions_of
from behaviours.receiving.settings import Topic
from deploy.console.office_panel import OfficePanel
from deploy.console.pages.page import Page, card, sheet_of
from deploy.console.parts.forms import Form, Values, confirm
from deploy.console.parts.listing import PAGE_ROWS, Pager
from deploy.console.parts.rows import Action, Row, Rows
from deploy.office import visitor_log
from deploy.site import editing
from knowledge.receiving import question_log
from knowledge.receiving.question_log import Unanswered
from knowledge.receiving.unanswered import GAP
from perception.errors import FormError

Found = tuple[list[Unanswered], list[str]]
"""The topics are JSON, since two texts are equal whatever their translations."""


class Topics(OfficePanel[Found]):
    every_s = 3.0

    def build(self) -> None:
        self.say_if_fixed()
        with card("Questions with no answer"):
            self._questions, self._pager = Rows(people=False), Pager(self.reload)
        with card("Topics") as head:
            with head:
                ui.button("Add a topic", icon="add", on_click=lambda: self._edit())
            self._topics = Rows(people=False)

    def read(self) -> Found:
        with visitor_log.opened(self.site) as log:
            questions = question_log.listed(log.database, self.site.zone)
        return questions, [topic.model_dump_json() for topic in editing.revisable(self.site).topics]

    def draw(self, found: Found) -> None:
        questions, topics = found
        shown = questions[self._pager.skip :][:PAGE_ROWS]
        self._questions.fill(list(map(self._question, shown)), "None so far. What visitors ask in vain is listed here.")
        self._pager.show(len(shown), len(questions))
        self._topics.fill([self._topic(Topic.model_validate_json(one)) for one in topics], "There are none yet.")

    def _question(self, one: Unanswered) -> Row:
        def dismiss() -> None:
            self._forget(one)
            self.audit("Dismissed a question")

        times = "Asked once, on" if one.times == 1 else f"Asked {one.times} times, last on"
        actions = (
            Action("Make a topic", partial(self._edit, None, one), "main"),
            Action("Dismiss", partial(self.act, dismiss)),
        )
        return Row(one.text, one.text, f"{times} {one.last_asked:%a %-d %b}", actions=actions)

    def _topic(self, topic: Topic) -> Row:
        def remove() -> None:
            editing.remove_topic(self.site, topic.title)
            self.audit("Removed a topic", topic.title)

        title, answer = map(self.site.config.local, (topic.title, topic.answer))
        ask = partial(
            confirm, f"Remove {title}?", "The robot stops answering it.", "Remove", remove, lambda _: self.reload()
        )
        actions = Action("Edit", partial(self._edit, topic)), Action("Remove", ask, "menu")
        return Row(topic.title, title, answer, tag="On the kiosk" * topic.button, tone="busy", actions=actions)

    def _forget(self, question: Unanswered) -> None:
        with visitor_log.opened(self.site) as log:
            question_log.forget(log.database, question.text)

    def _edit(self, topic: Topic | None = None, question: Unanswered | None = None) -> None:
        spoken = self.site.settings.spoken
        asked = " ".join(question.text.replace(GAP, " ").split()) if question else ""

        def save(values: Values) -> None:
            editing.save_topic(self.site, new := _topic_of(values, spoken, topic), topic.title if topic else None)
            self.audit("Changed a topic" if topic else "Added a topic", new.title)
            if question:
                self._forget(question)

        def done(_: None) -> None:
            ui.notify("Saved. The robot knows it in a few seconds.")
            self.reload()

        with Form("Edit the topic" if topic else "Add a topic", wide=True) as form:
            for code in spoken:
                language, is_first = f" in {english_name(code)}" * (len(spoken) > 1), code == spoken[0]
                title, answer = (_version(getattr(topic, x, ""), code, is_first) for x in ("title", "answer"))
                title = title or asked.rstrip("?.! ")[:60] * is_first
                form.text(f"title {code}", f"Title{language}", title, hint="A word or two, as on a button." * is_first)
                form.lines(f"answer {code}", f"What the robot says{language}", answer)
            words = "\n".join(topic.words) if topic else asked
            form.lines("words", "Other ways of asking", words, hint="One to a line. Most topics need none.")
            bearing = "" if not topic or topic.bearing_deg is None else f"{topic.bearing_deg:g}"
            hint = "In degrees: 0 is straight ahead of it, 90 its left and -90 its right. Empty for no pointing."
            form.text("bearing_deg", "Where the robot points", bearing, hint=hint)
            form.add(
                "button",
                ui.checkbox("Offer it as a button on the kiosk", value=topic.button if topic else not question),
            )
            form.add(
                "calls_staff", ui.checkbox("Then offer to call a colleague", value=bool(topic and topic.calls_staff))
            )
        form.submit("Save", save, done)


def _version(text: str, code: str, is_first: bool) -> str:
    return versions_of(text).get(code, str(text) * is_first)


def _text_of(values: Values, name: str, spoken: tuple[str, ...], old: str) -> str | dict[str, str]:
    """Versions in languages that the desk does not speak at present are kept."""
    typed = {code: " ".join(values[f"{name} {code}"].split()) for code in spoken}
    versions = {code: text for code, text in {**versions_of(old), **typed}.items() if text or code == spoken[0]}
    return versions if len(versions) > 1 or versions_of(old) else typed[spoken[0]]


def _topic_of(values: Values, spoken: tuple[str, ...], old: Topic | None) -> Topic:
    texts = {name: _text_of(values, name, spoken, getattr(old, name, "")) for name in ("title", "answer")}
    words = [" ".join(line.split()) for line in values["words"].splitlines() if line.strip()]
    bearing = values["bearing_deg"].strip().replace("\u2212", "-").replace(",", ".") or None
    flags = {name: values[name] for name in ("button", "calls_staff")}
    try:
        return Topic.model_validate({**texts, "words": words, "bearing_deg": bearing and _number(bearing), **flags})
    except ValidationError as errors:
        faults = {}
        for error in errors.errors():
            name = str(error["loc"][0])
            if name in texts:
                wrong = (code for code in spoken if len(" ".join(values[f"{name} {code}"].split())) > 500)
                name = f"{name} {next(wrong, spoken[0])}"
            too_long = "Use at most 500 characters." * (error["type"] == "string_too_long")
            faults[name] = "Give a number from -180 to 180." if name == "bearing_deg" else too_long or "Fill this in."
        raise FormError(faults) from None


def _number(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


PAGE = Page("/topics", "Topics", "question_answer", sheet_of(Topics), 40)
