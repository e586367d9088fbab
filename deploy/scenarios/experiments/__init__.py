"""Running an experiment, desk after desk. The files beside this one are the examples."""

from pathlib import Path

from perception.errors import InputError

EXAMPLES = Path(__file__).parent


def example_names() -> list[str]:
    return sorted(path.stem for path in EXAMPLES.glob("*.toml"))


def find_experiment(name: str) -> Path:
    if Path(name).is_file():
        return Path(name)
    if name in example_names():
        return EXAMPLES / f"{name}.toml"
    raise InputError(f"{name}: there is no such file; name one, or an example: {', '.join(example_names())}.")


def data_folder_of(path: Path) -> Path:
    """Beside the file or, for an example, in the working folder."""
    return (Path() if path.parent == EXAMPLES else path.parent) / f"{path.stem}-data"
