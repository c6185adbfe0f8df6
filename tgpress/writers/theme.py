"""The templates and the style sheet. A blog's own file of the same name wins."""

from functools import cache
from pathlib import Path
from typing import Final

from tgpress.model.files import decode
from tgpress.model.names import digest

_PACKAGE: Final = Path(__file__).parent.parent
STYLE_FILE: Final = "style.css"


class Theme:
    def __init__(self, own: dict[str, str]) -> None:
        self.own = own
        self.texts = _built_in() | own
        self.key = digest(*(part for entry in sorted(self.texts.items()) for part in entry))

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Theme) and other.key == self.key


@cache
def _built_in() -> dict[str, str]:
    # In a checkout they stand beside the package, where they are also the example blog's own.
    folder = _PACKAGE / "templates"
    folder = folder if folder.is_dir() else _PACKAGE.parent / "templates"
    files = (file for file in folder.iterdir() if file.suffix in (".html", ".xml", ".css"))
    return {file.name: decode(file.read_bytes()) for file in files}
