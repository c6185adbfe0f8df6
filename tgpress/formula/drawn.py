"""What drawing a formula gave. It is cached, so this module imports nothing that draws."""

from typing import Literal

from msgspec import Struct

from tgpress.model.tree import Picture

# A `confined` formula is in a heading or a cell, and so can't move to a line of its own.
Mode = Literal["display", "inline", "confined"]


class Drawn(Struct, frozen=True, array_like=True):
    pictures: tuple[Picture, ...] = ()
    coloured: bool = False
    scale: float = 1
    # Too tall or too wide for a sentence.
    own_line: bool = False
    # A message and a hint.
    mistake: tuple[str, str] | None = None
