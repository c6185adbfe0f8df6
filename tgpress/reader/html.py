"""Raw HTML to the tree. What can't be shown, or isn't safe to, is left out with a warning."""

import re
from html import unescape
from html.parser import HTMLParser
from typing import Final

from tgpress.model import tree
from tgpress.model.diagnostic import Place
from tgpress.reader.builder import Builder
from tgpress.reader.elements import STYLES
from tgpress.reader.flow import BOUNDARY
from tgpress.reader.rules.tags import BLOCK_TAGS, TAG, VOID_TAGS
from tgpress.reader.rules.template_tags import without_templates
from tgpress.reader.targets import video_at

_KNOWN: Final = frozenset(
    {*BLOCK_TAGS, *STYLES, "a", "abbr", "bdi", "bdo", "big", "d-footnote", "font", "label"}
    | {"nobr", "picture", "q", "small", "span", "time", "video", "audio"}
)
_EMBEDS: Final = frozenset({"iframe", "video", "audio", "embed", "object", "source"})


class _Attributes(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.found: dict[str, str] = {}
        self.feed(f"<span {source}>")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.found = {name: value or "" for name, value in reversed(attrs)}


def add_tag(builder: Builder, source: str, place: Place) -> None:
    found = TAG.match(source)
    assert found
    name = found[2].lower()
    if found[1]:
        if name in ("p", "br"):
            builder.add(BOUNDARY if name == "p" else tree.Break())
        builder.close(name)
        return
    attributes = _Attributes(found[3]).found if found[3].strip() else {}
    if handlers := [key for key in attributes if key.startswith("on")]:
        builder.report.warn(place, f"{handlers[0]} is left out: pages run no scripts", "remove it")
    if name == "img":
        title = attributes.get("title", "")
        caption = (tree.Text(title),) if title else ()
        builder.picture(attributes.get("src", ""), attributes.get("alt", ""), caption, place)
    elif name in ("br", "hr"):
        builder.add(tree.Break() if name == "br" else tree.Rule())
    elif name == "d-cite":
        builder.add(tree.Text(f"[{attributes.get('key', '')}]"))
    elif name in _EMBEDS and (address := attributes.get("src") or attributes.get("data")):
        _add_embed(builder, name, address, place)
    elif name == "input" and attributes.get("type") == "checkbox":
        builder.add(tree.Text("[x] " if "checked" in attributes else "[ ] "))
    elif name not in _KNOWN and name not in ("wbr", "source", "track"):
        builder.report.warn(
            place,
            f"the tag <{name}> is left out" + ("" if name in VOID_TAGS else "; its text stays"),
            "to show the tag itself, put it in `backticks`",
        )
    elif name not in VOID_TAGS:
        if name == "p":
            builder.close("p")
        builder.open(name, attributes, place)
        if source.endswith("/>"):
            builder.close(name)


def add_element(builder: Builder, source: str, place: Place) -> None:
    """A whole element whose content isn't Markdown."""
    found = TAG.match(source)
    assert found
    name, inner = found[2].lower(), source[found.end() : source.rindex("</")]
    kind = _Attributes(found[3]).found.get("type", "")
    annotation = re.search(r"<annotation[^>]*x-tex[^>]*>([^<]*)", inner) if name == "math" else None
    if name == "script" and kind.startswith("math/tex"):
        builder.add(tree.Math(inner, "display" in kind, place))
    elif annotation:
        builder.add(tree.Math(unescape(annotation[1]), "block" in found[3], place))
    elif name == "svg":
        builder.add(tree.Embedded(tree.Figure(tree.ImageData(source.encode()), place=place)))
    elif name in ("code", "math"):
        builder.add(tree.Code(" ".join(_text(inner).split())))
        if name == "math":
            builder.report.warn(place, "MathML is shown as code", "write the formula in LaTeX")
    elif name in ("pre", "textarea"):
        language = re.search(r"\blang(?:uage)?(?:-|=[\"']?)([\w+#]+)", source[:300])
        builder.add(
            tree.CodeBlock(_text(inner).strip("\n"), language[1].lower() if language else "")
        )
    else:
        builder.report.warn(
            Place(place.line, place.column, len(name) + 1, place.cell),
            f"<{name}> is left out: Instant View has no scripts or styles",
            "remove it" if name != "style" else "remove it, or restyle the site in templates/",
        )


def add_literal_html(builder: Builder, source: str, place: Place) -> None:
    """HTML that a program wrote, in which `*` and `$` are only text."""
    source = re.sub(r"(?is)<(style|script|svg|button)\b.*?(?:</\1>|$)|<!--.*?(?:-->|$)", "", source)
    done = 0
    for found in TAG.finditer(source):
        builder.add(tree.Text(unescape(source[done : found.start()])))
        add_tag(builder, re.sub(r"""\sid=(["']).*?\1""", "", found[0]), place)
        done = found.end()
    builder.add(tree.Text(unescape(source[done:])), BOUNDARY)


def _text(markup: str) -> str:
    """Without the tags that colour code, but with what only looks like one: vector<int>."""

    def kept(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        return "\n" if name == "br" else "" if name in _KNOWN else tag[0]

    return unescape(TAG.sub(kept, markup))


def _add_embed(builder: Builder, name: str, address: str, place: Place) -> None:
    if video := video_at(address):
        builder.add(video)
        return
    builder.report.warn(place, f"<{name}> is shown as a link", "only YouTube videos are embedded")
    builder.add(BOUNDARY)
    builder.open("a", {"href": address}, place)
    builder.add(tree.Text(without_templates(address)))
    builder.close("a")
    builder.add(BOUNDARY)
