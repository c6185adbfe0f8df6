"""Builds the tree from a stream of openings, closings and leaves."""

import re
from collections import Counter
from typing import Final

from tgpress.model import tree
from tgpress.model.diagnostic import NOWHERE, Place, Refusal, Report
from tgpress.model.names import anchor_name, anchor_of
from tgpress.model.walk import plain_text
from tgpress.reader.elements import Element, closed, wrapped
from tgpress.reader.flow import Piece, as_blocks, as_inlines
from tgpress.reader.limits import MAX_NESTING, TooDeepError
from tgpress.reader.targets import image_source, link_target

_HEADINGS: Final = frozenset(f"h{level}" for level in range(1, 7))
# Opening one of these ends an open one of the first set, unless one of the second is nearer.
_IMPLIED: Final = {
    "li": ({"li"}, {"ul", "ol"}),
    "tr": ({"tr"}, {"table"}),
    **dict.fromkeys(("td", "th"), ({"td", "th"}, {"tr", "table"})),
    **dict.fromkeys(("thead", "tbody", "tfoot"), ({"thead", "tbody"}, {"table"})),
    **dict.fromkeys(("dt", "dd"), ({"dt", "dd"}, {"dl"})),
}


class Builder:
    def __init__(self, report: Report, cell_defaults: str) -> None:
        self.report = report
        # The front matter's options for cells of code.
        self.cell_defaults = cell_defaults
        self.wants_contents = False
        # Footnotes by label. Until they are numbered, a mark holds its label's index here.
        self.note_labels: dict[str, int] = {}
        self.notes: dict[str, tuple[Place, tuple[tree.Block, ...]]] = {}
        self._open = [Element("", {}, NOWHERE, markdown=True)]
        self._anchors: Counter[str] = Counter()

    def add(self, *pieces: Piece) -> None:
        self._open[-1].pieces += pieces

    def open(
        self, tag: str, attributes: dict[str, str], place: Place, markdown: bool = False
    ) -> None:
        if not markdown and tag in _IMPLIED:
            self._close_nearest(*_IMPLIED[tag])
        if len(self._open) > MAX_NESTING:
            raise TooDeepError(place.line)
        self._open.append(Element(tag, attributes, place, markdown))
        name = attributes.get("id") or (attributes.get("name") if tag == "a" else "")
        if name and tag not in _HEADINGS:
            # A table or list can hold only its rows or items.
            holder = self._open[-1 if tag in ("li", "td", "th") else -2]
            if holder.tag not in ("table", "thead", "tbody", "tr", "ul", "ol"):
                holder.pieces.append(tree.Anchor(anchor_of(name)))

    def close(self, tag: str) -> None:
        """An HTML end tag, which is ignored if it ends nothing."""
        self._close_nearest({tag} if tag not in _HEADINGS else set(_HEADINGS), set())

    def close_markdown(self) -> None:
        while not self._pop().markdown:
            pass

    def withdraw(self) -> list[Piece]:
        """End the nearest Markdown element, and hand over what it holds."""
        while not self._open[-1].markdown:
            self._pop()
        return self._open.pop().pieces

    def picture(
        self, address: str, alt: str, caption: tuple[tree.Inline, ...], place: Place
    ) -> None:
        try:
            self.add(tree.Embedded(tree.Figure(image_source(address), alt, caption, place)))
        except Refusal as refusal:
            self.report.error(place, refusal.message, refusal.hint)

    def note_mark(self, label: str) -> tree.NoteRef:
        return tree.NoteRef(self.note_labels.setdefault(label, len(self.note_labels)))

    def take(self) -> list[Piece]:
        """All that has been built since the last call."""
        while len(self._open) > 1:
            self._pop()
        pieces, self._open[0].pieces = self._open[0].pieces, []
        return pieces

    def _close_nearest(self, tags: set[str], walls: set[str]) -> None:
        for index in reversed(range(len(self._open))):
            element = self._open[index]
            if element.markdown or element.tag in walls:
                return
            if element.tag in tags:
                while len(self._open) > index:
                    self._pop()
                return

    def _pop(self) -> Element:
        element = self._open.pop()
        if element.tag in _HEADINGS:
            self.add(self._heading(element))
        elif element.tag == "a" and element.attributes.get("href"):
            self.add(*self._link(element))
        elif element.tag in ("footnote", "d-footnote"):
            label = element.attributes.get("label", f" {len(self.notes)}")
            if label in self.notes:
                self.report.warn(element.place, f"footnote {label} is written twice", "rename one")
            place, blocks = self.notes.get(label, (element.place, ()))
            self.notes[label] = (place, (*blocks, *as_blocks(element.pieces)))
            if element.tag == "d-footnote":
                self.add(self.note_mark(label))
        else:
            self.add(*closed(element))
        return element

    def _heading(self, element: Element) -> tree.Heading:
        children = as_inlines(element.pieces)
        given = anchor_of(element.attributes.get("id", ""))
        name = anchor = given or anchor_name(plain_text(children)) or "section"
        while anchor in self._anchors:
            anchor = f"{name}-{self._anchors[name]}"
            self._anchors[name] += anchor in self._anchors
        self._anchors[anchor] += 1
        return tree.Heading(int(element.tag[1]), anchor, children)

    def _link(self, element: Element) -> list[Piece]:
        href = element.attributes["href"]
        # In MyST, a link with no words to an equation's label shows its number.
        if not element.pieces and re.fullmatch(r"#?eq[-:][\w:.-]+", href):
            return [tree.Math(f"\\eqref{{{href.lstrip('#')}}}", place=element.place)]
        try:
            target = link_target(href, element.place)
        except Refusal as refusal:
            self.report.warn(element.place, refusal.message, refusal.hint)
            return element.pieces
        return wrapped(element.pieces, lambda children: tree.Link(target, children))
