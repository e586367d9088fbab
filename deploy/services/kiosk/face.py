"""A robot's face on the kiosk's page, for a robot that has no other."""

import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from deploy.robots.peripherals import FaceState

_KINDS = {"face.js": "text/javascript", "face.css": "text/css"}


class FaceRoutes:
    """Serves the files of `Robot.face`, and the newest expression for their script."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self.expression: FaceState | None = None

    @property
    def markup(self) -> Markup:
        return Markup((self._folder / "face.html").read_text("utf-8") if self._folder else "")

    @property
    def routes(self) -> list[tuple[str, str, Callable[[Request], Awaitable[Response]]]]:
        return [("GET", "/kiosk/{key}/face", self._expression), ("GET", "/kiosk/{key}/face/{file}", self._file)]

    async def _expression(self, request: Request) -> Response:
        return JSONResponse({"now": time.monotonic(), "expression": self.expression and self.expression.values})

    async def _file(self, request: Request) -> Response:
        name = request.path_params["file"]
        if not self._folder or name not in _KINDS:
            raise HTTPException(404)
        return Response((self._folder / name).read_bytes(), media_type=_KINDS[name])
