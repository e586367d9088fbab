"""`usher manual`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def manual(
    folder: Annotated[
        Path | None, typer.Argument(file_okay=False, help="Write its pages into this new folder, to publish them.")
    ] = None,
) -> None:
    """Open the manual in the browser. It needs no connection, and the console serves it too."""
    import webbrowser

    from platformdirs import user_cache_path

    from deploy.manual.site import site
    from deploy.runtime.sockets import has_screen
    from perception.errors import InputError

    if folder and folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: this folder is not empty; choose another name.")
    (place := folder or user_cache_path("usher") / "manual").mkdir(parents=True, exist_ok=True)
    for name, content in site().items():
        (place / name).write_bytes(content)
    print(f"The manual is at {(address := (place / 'index.html').absolute().as_uri())}")
    if not folder and has_screen():
        webbrowser.open(address)
