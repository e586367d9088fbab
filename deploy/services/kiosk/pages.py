"""The kiosk's page, and those behind the links in messages. The staff pages are another server."""

import hmac
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import get_args
from urllib.parse import parse_qsl, urlsplit

import jinja2
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from behaviours.commands.robot import Ability
from behaviours.config import TreeConfig
from behaviours.emergency.reports import Acknowledged, kind_reported
from behaviours.emergency.responding import advice
from behaviours.kiosk.screens import OnScreen
from behaviours.languages.texts import own_name
from behaviours.receiving.visit import Touched
from deploy.office import acknowledgements, visitor_log
from deploy.office.evacuation.page import RollCallPages
from deploy.office.settings import OfficeSettings
from deploy.robots.robot import robot_of
from deploy.services.kiosk import entries
from deploy.services.kiosk.display import Answered, Captioners, Display
from deploy.services.kiosk.face import FaceRoutes
from deploy.services.kiosk.pairing import Pairing
from deploy.services.kiosk.settings import KioskSettings
from deploy.services.kiosk.theme import logo_png, theme_of
from deploy.site.folder import Site
from knowledge.receiving.visits import Answer
from perception.percepts.base import Input
from perception.percepts.speech import LONGEST_FIELD, LONGEST_UTTERANCE, Heard

LARGEST_BYTES = 16 * LONGEST_UTTERANCE
TOUCH_EVERY_S = 1.0
MOST_CONVERSATIONS = 16
"""Besides the robot's own."""
_FOLDER = Path(__file__).with_name("page")
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "default-src 'self'; img-src 'self' data:; form-action 'self'; frame-ancestors 'none'",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_FILES = {
    "kiosk.js": "text/javascript",
    "keyboard.js": "text/javascript",
    "kiosk.css": "text/css",
    "reply.css": "text/css",
}
Handler = Callable[[Request], Awaitable[Response]]


class Pages:
    def __init__(
        self,
        site: Site,
        key: str,
        now: Callable[[], datetime],
        send: Callable[[Input], None],
        *,
        in_experiment: bool = False,
    ) -> None:
        self._site, self._key, self._now, self._send = site, key, now, send
        self._templates = jinja2.Environment(loader=jinja2.FileSystemLoader(_FOLDER), autoescape=True)
        self._config, self._in_experiment = site.config, in_experiment
        self._names = {code: own_name(code) for code in site.config.spoken if site.config.spoken[1:]}
        """The labels of the language buttons."""
        self._logo, self._hosts, self.pairing = logo_png(site), entries.Hosts(site), Pairing()
        self._touched_at: dict[str, float] = {}
        self.displays = Captioners(site).displays
        self.face = FaceRoutes(robot_of(site).face)
        self.screens: set[str] = set()
        """The addresses at which the page's script has run."""
        routes = (
            ("GET", "/kiosk/{key}/", self._page),
            ("GET", "/kiosk/{key}/display", self._display),
            ("POST", "/kiosk/{key}/say", self._say),
            ("POST", "/kiosk/{key}/touch", self._touch),
            ("POST", "/kiosk/{key}/suggest", self._suggest),
            ("GET", "/kiosk/{key}/theme.css", self._theme),
            ("GET", "/kiosk/{key}/logo", self._picture),
            *self.face.routes,
            *RollCallPages(site, now).routes,
            ("GET", "/reply/{token}", self._link),
            ("POST", "/reply/{token}", self._reply),
            ("GET", "/acknowledge/{token}", self._acknowledge),
            ("POST", "/acknowledge/{token}", self._acknowledge),
            ("GET", "/{file}", self._file),
        )
        self.app = Starlette(routes=[Route(path, self._guarded(to), methods=[method]) for method, path, to in routes])

    def close(self) -> None:
        self._hosts.close()

    def _guarded(self, handler: Handler) -> Handler:
        public = urlsplit(str(self._site.table(OfficeSettings).reply_url or "")).netloc

        async def guarded(request: Request) -> Response:
            origin, key = request.headers.get("origin"), request.path_params.get("key", self._key)
            if origin is not None and origin.partition("://")[2] not in {request.headers.get("host"), public} - {""}:
                response: Response = PlainTextResponse("Other sites may not use this page.", 403)
            elif not hmac.compare_digest(key.encode(errors="replace"), self._key.encode()):
                response = PlainTextResponse(self._site.phrase("kiosk.locked"), 403)
            else:
                response = await handler(request)
            response.headers.update(_HEADERS)
            return response

        return guarded

    async def _page(self, request: Request) -> Response:
        config = self._config
        labels = {code: self._labels(config.in_language(code)) for code in (config.spoken[0], *config.translations)}
        first = labels[config.spoken[0]]
        return self._render(
            "kiosk.html",
            face=self.face.markup,
            labels=labels,
            first=first,
            names=self._names,
            has_logo=self._logo is not None,
            longest={"text": LONGEST_UTTERANCE, "field": LONGEST_FIELD},
        )

    def _labels(self, config: TreeConfig) -> dict[str, str]:
        """All that the page says by itself, in that config's language."""
        settings, phrase = self._site.settings, config.phrase
        listens = settings.speech.microphone is not False or Ability.LISTEN in robot_of(self._site).abilities
        notice = phrase("kiosk.notice", days=f"{self._site.table(OfficeSettings).keep_days:g}")
        notice = phrase("experiment.notice") if self._in_experiment else notice
        notice += f" {phrase('kiosk.listening')}" if listens else ""
        notice += f" {phrase('offer.notice')}" if settings.vision.read_faces else ""
        own = {key.removeprefix("kiosk."): text for key, text in config.phrases.items() if key.startswith("kiosk.")}
        return own | {
            "cancel": phrase("choice.cancel"),
            "step_back": phrase("choice.back"),
            "emergency": phrase("emergency_button.other"),
            "details": phrase("emergency_button.details"),
            "notice": notice,
            "unaided": f"{phrase('emergency_button.failed')} {advice(('other',), config)}",
        }

    def _screen(self, request: Request) -> tuple[str, Display]:
        asked, displays = request.query_params, self.displays
        name = self.pairing.screen_of(asked.get("page", ""), asked.get("screen", ""), displays)
        return name, displays.of(name)

    async def _display(self, request: Request) -> Response:
        self.screens.add(request.client.host if request.client else "")
        name, display = self._screen(request)
        return JSONResponse(asdict(display) | {"is_desk": not name})

    async def _say(self, request: Request) -> Response:
        form, (name, display) = await _form(request), self._screen(request)
        text, field = entries.plain(form.get("text", "")), form.get("field", "")
        if not 0 < len(text) <= LONGEST_UTTERANCE:
            return PlainTextResponse(f"Give from 1 to {LONGEST_UTTERANCE} characters.", 413 if text else 400)
        is_urgent = kind_reported(text, self._config) is not None
        # Only the Emergency button raises an alarm here, since an answer may well speak of a fire.
        if display.survey and (field or not is_urgent):
            if form.get("turn") != str(display.turn):
                return PlainTextResponse("The question has changed.", 409)
            self._send(Answered(display.turn, field or "language", text))
            return Response(status_code=204)
        asked = {"", display.entry and display.entry.field} | ({one.name for one in display.buttons} & {"kind"})
        is_timely = form.get("turn") == str(display.turn) and field in asked
        if not (is_timely or is_urgent or text in self._names.values() or entries.scanned_code(text)):
            return PlainTextResponse("The question has changed.", 409)
        field, text = entries.placed(field if is_timely else "", text)
        if field and (problem := entries.problem_with(field, text)):
            if not is_urgent:
                return PlainTextResponse(self._config.in_language(display.language).phrase(f"kiosk.{problem}"), 422)
            field = ""
        if name and not is_urgent and len({name, *self.displays.others}) > MOST_CONVERSATIONS:
            return PlainTextResponse("Too many screens are in use.", 503)
        self._send(Heard(text, "kiosk", field=field, screen=name))
        return Response(status_code=204)

    async def _touch(self, request: Request) -> Response:
        now, (name, _) = time.monotonic(), self._screen(request)
        self._touched_at = {one: at for one, at in self._touched_at.items() if now - at < TOUCH_EVERY_S}
        if name not in self._touched_at and (not name or name in self.displays.others):
            self._touched_at[name] = now
            self._send(OnScreen(name) if name else Touched())
        return Response(status_code=204)

    async def _suggest(self, request: Request) -> Response:
        """Only to a screen that is asking for a host."""
        letters, entry = (await _form(request)).get("text", ""), self._screen(request)[1].entry
        is_wanted = self._site.table(KioskSettings).suggest_hosts and entry and entry.field == "host"
        return JSONResponse(await self._hosts.suggest(letters) if is_wanted else [])

    async def _theme(self, request: Request) -> Response:
        style = self._templates.get_template("theme.css").render(asdict(theme_of(self._site.settings.colour)))
        return Response(style, media_type="text/css")

    async def _picture(self, request: Request) -> Response:
        if self._logo is None:
            raise HTTPException(404)
        return Response(self._logo, media_type="image/png")

    async def _link(self, request: Request) -> Response:
        entry = await run_in_threadpool(visitor_log.linked, self._site, request.path_params["token"], self._now())
        answers = {answer: self._site.phrase(f"reply.{answer.replace(' ', '_')}") for answer in get_args(Answer)}
        return self._render("reply.html", 200 if entry else 410, entry=entry, answers=answers)

    async def _reply(self, request: Request) -> Response:
        token, pressed = request.path_params["token"], (await _form(request)).get("answer")
        if (answer := next((answer for answer in get_args(Answer) if answer == pressed), None)) is None:
            return PlainTextResponse("Press one of the buttons.", 400)
        taken = await run_in_threadpool(visitor_log.redeem, self._site, token, answer, self._now())
        return RedirectResponse(token, 303) if taken else await self._link(request)

    async def _acknowledge(self, request: Request) -> Response:
        """Opening the link changes nothing, since mail scanners open links."""
        given, subject = request.path_params["token"].encode(errors="replace"), self.displays.desk.report
        is_open = bool(subject) and hmac.compare_digest(given, acknowledgements.token(self._site, subject).encode())
        if pressed := is_open and request.method == "POST":
            self._send(Acknowledged(subject))
        return self._render("acknowledge.html", 200 if is_open else 410, done=pressed, over=not is_open)

    async def _file(self, request: Request) -> Response:
        name = request.path_params["file"]
        if kind := _FILES.get(name):
            return Response((_FOLDER / name).read_bytes(), media_type=kind)
        raise HTTPException(404)

    def _render(self, template: str, status: int = 200, **values: object) -> Response:
        page = self._templates.get_template(template)
        return HTMLResponse(page.render(site=self._site.settings.name, phrase=self._site.phrase, **values), status)


async def _form(request: Request) -> dict[str, str]:
    body = b""
    async for piece in request.stream():
        if len(body := body + piece) > LARGEST_BYTES:
            raise HTTPException(413)
    return dict(parse_qsl(body.decode(errors="replace")))
