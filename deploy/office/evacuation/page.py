"""The roll call in a browser: behind each warden's link, and inside the staff pages."""

from collections.abc import Callable
from contextlib import closing
from datetime import datetime, time, timedelta
from html import escape
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response

from deploy.office import delivery, visitor_log
from deploy.office.settings import OfficeSettings
from deploy.office.sharing import standing
from deploy.site.folder import Site
from knowledge.emergency.roll_call import Listed, LoggedEvacuation, RollCall
from knowledge.receiving.visitor_log import VisitorLog
from knowledge.storage.database import UNUSABLE, transaction

SCRIPT, STYLES = (Path(__file__).with_name(f"roll_call.{suffix}") for suffix in ("js", "css"))
_LABELS = ("search", "only_missing", "print", "unsaved", "earlier", "offline")
_PAGE = """<!doctype html><html lang="{language}"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>{title}</title>
<link rel="icon" href="data:,"><link rel="stylesheet" href="../roll_call.css">
<script type="module" src="../roll_call.js"></script>
<body class="roll-call-page"><main>{body}</main></body></html>"""


class RollCallPages:
    """`<roll-call src="…">` reads the list from an address that `answer` serves, and posts each tick to it."""

    def __init__(self, site: Site, now: Callable[[], datetime]) -> None:
        self._site, self._now = site, now
        self.routes = (
            ("GET", "/roll-call/roll_call.js", self._file),
            ("GET", "/roll-call/roll_call.css", self._file),
            ("GET", "/roll-call/{secret}/{warden:int}", self._page),
            ("GET", "/roll-call/{secret}/{warden:int}/list", self._list),
            ("POST", "/roll-call/{secret}/{warden:int}/list", self._list),
        )
        """The wardens', for a server that their phones can reach. They need no log-in."""

    async def answer(self, request: Request, who: str, secret: str | None = None) -> Response:
        """The list, after any tick that was posted. Without a link's `secret`, the caller vouches for the reader."""
        tick = dict(request.query_params) if request.method == "POST" else None
        if tick is not None and (tick.keys() != {"evacuation", "visit", "safe"} or tick["safe"] not in ("0", "1")):
            return PlainTextResponse("A tick has an evacuation, a visit, and safe = 0 or 1.", 400)
        try:
            shown = await run_in_threadpool(self.read, who, secret, tick)
        except UNUSABLE:
            return PlainTextResponse("The visitors' log cannot be used just now.", 503)
        labels = {name: self._phrase(name) for name in _LABELS}
        return JSONResponse(shown | {"labels": labels}, headers={"cache-control": "no-store"})

    def read(self, who: str, secret: str | None = None, tick: dict[str, str] | None = None) -> dict[str, Any]:
        """All that the list shows, in words. It may wait for the database."""
        with closing(VisitorLog(self._site.database, self._site.zone)) as log:
            roll_call, now = RollCall(log), self._now()
            if secret is not None and not roll_call.opens(secret, now):
                return {"count": self._phrase("over"), "people": []}
            if tick:
                with transaction(log.database, lock=True):
                    roll_call.mark(tick["evacuation"], tick["visit"], now, who, safe=tick["safe"] == "1")
            evacuation, kept = roll_call.latest(), timedelta(days=self._site.table(OfficeSettings).keep_days)
            # The list of one whose visits have expired would say that nobody was inside.
            if not evacuation or (evacuation.ended and now - evacuation.began > kept):
                return {"people": []}
            return self._shown(evacuation, roll_call.roll(evacuation), now) | {
                "warning": self._phrase("incomplete") if standing.caveat(self._site) else ""
            }

    async def _list(self, request: Request) -> Response:
        who = delivery.warden_called(request.path_params["warden"], self._site.table(OfficeSettings))
        return await self.answer(request, who, request.path_params["secret"])

    async def _page(self, request: Request) -> Response:
        is_open = await run_in_threadpool(self._opens, request.path_params["secret"])
        body = f'<roll-call src="{request.path_params["warden"]}/list"></roll-call>'
        body = body if is_open else f"<h1>{escape(self._phrase('over'))}</h1>"
        page = _PAGE.format(language=self._site.config.spoken[0], title=escape(self._phrase("title")), body=body)
        return HTMLResponse(page, 200 if is_open else 410)

    async def _file(self, request: Request) -> Response:
        file, kind = (SCRIPT, "text/javascript") if request.url.path.endswith(".js") else (STYLES, "text/css")
        return Response(file.read_bytes(), media_type=kind)

    def _opens(self, secret: str) -> bool:
        with visitor_log.opened(self._site) as log:
            return RollCall(log).opens(secret, self._now())

    def _shown(self, evacuation: LoggedEvacuation, roll: list[Listed], now: datetime) -> dict[str, Any]:
        ticks = [one.tick for one in roll if one.counted]
        missing, total = ticks.count(None), len(ticks)
        heading = self._phrase("drill" if evacuation.drill else "evacuation", time=_brief(evacuation.began, now))
        return {
            "evacuation": evacuation.keys[0],
            "heading": heading,
            "ended": self._phrase("ended", time=_brief(evacuation.ended, now)) if evacuation.ended else "",
            "count": self._phrase(
                "missing" if missing else "all_safe" if total else "nobody", count=missing, total=total
            ),
            "missing": missing,
            "people": [self._person(one, now) for one in roll],
        }

    def _person(self, listed: Listed, now: datetime) -> dict[str, Any]:
        visit, tick, notes = listed.visit, listed.tick, []
        if listed.late or not listed.counted:
            notes.append(self._phrase("late" if listed.late else "since", time=_brief(visit.arrived, now)))
        if visit.left and listed.left_during:
            notes.append(self._phrase("left", time=_brief(visit.left, now)))
        about = visit.company, self._phrase("host", host=visit.host), visit.room, visit.desk
        return {
            "visit": visit.uid,
            "name": visit.visitor,
            "about": " · ".join(filter(None, about)),
            "note": " · ".join(notes),
            "ticked": self._phrase("ticked", time=_brief(tick.at, now), who=tick.who) if tick else "",
            "counted": listed.counted,
        }

    def _phrase(self, name: str, **values: object) -> str:
        return self._site.config.phrase(f"roll_call.{name}", **values)


def _brief(then: datetime, now: datetime) -> datetime | time:
    return then.time() if then.date() == now.date() else then
