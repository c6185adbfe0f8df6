"""The TeX to set for a formula, given what stands around it."""

import re
from itertools import accumulate
from typing import Final

from msgspec import structs

from tgpress.model import tree
from tgpress.model.walk import rewrite, walk

_STOP: Final = re.compile(r"\s*([.,;:])(?=\s|$)")
# The end of the last row of equations. After a matrix or cases, a stop goes outside.
_LAST_ROW: Final = re.compile(
    r"(?:\\\\\s*)?(?:\\end\s*\{(?:align|equation|gather|multline|split|eqnarray|flalign)\w*\*?\}\s*)+$"
)


def tex_of(math: tree.Math) -> str:
    tex = math.tex.strip()
    if tex.endswith("\\") and math.tex.rstrip("\n") != tex:
        tex += " "
    if "%" in tex and "\n" not in tex:
        # On one line, a comment would swallow the rest of "50% of n".
        tex = re.sub(r"(?<=\d)(\s*)%", r"\1\\%", tex)
    stop = math.stop
    if not stop and tex.endswith((".", ",")) and _LAST_ROW.search(tex[:-1]):
        tex, stop = tex[:-1], tex[-1]
    ending = stop and f"\\text{{{stop}}}"
    if math.label:
        ending += f"\\label{{{math.label}}}"
    if not ending:
        return tex
    last_row = _LAST_ROW.search(tex)
    at = last_row.start() if last_row else len(tex)
    return f"{tex[:at]}\n{ending}{tex[at:]}"


def without_comments(tex: str) -> str:
    """For the page to quote. A `%` after a digit, or among words in braces, is a sign."""

    def line(text: str) -> str:
        for sign in re.finditer(r"\\.|(?<!\d)%", text):
            before = text[: sign.start()]
            is_sign = re.search(
                r"\\(?:text|mbox)\w*\{[^{}]*$" + ("" if "\n" in tex else r"|\d $"), before
            )
            if sign[0] == "%" and not is_sign:
                return before
        return text

    return ("\n".join(map(line, tex.split("\n"))) if "%" in tex else tex).strip()


def definitions_in(macros: str) -> list[tuple[int, str]]:
    """A file of macros cut before each line that starts a command, with that line's number."""
    parts = re.split(r"(?m)^(?=\\[a-zA-Z])", macros)
    lines = accumulate((part.count("\n") for part in parts), initial=1)
    return [(line, part) for line, part in zip(lines, parts, strict=False) if part.strip()]


def with_stops(post: tree.Post) -> tree.Post:
    """Moves punctuation into the display formula before it, or it would start a paragraph."""

    def paragraph(node: tree.Paragraph) -> list[tree.Paragraph]:
        children = list(node.children)
        for index, math in enumerate(node.children[:-1]):
            if isinstance(math, tree.Math) and math.display and not math.stop:
                after = children[index + 1]
                if isinstance(after, tree.Text) and (stop := _STOP.match(after.text)):
                    children[index] = structs.replace(math, stop=stop[1])
                    children[index + 1] = tree.Text(after.text[stop.end() :])
        return [tree.Paragraph(tuple(children))]

    return rewrite(post, {tree.Paragraph: paragraph})


def confined_formulas(post: tree.Post) -> set[int]:
    """The ids of formulas in headings, cells and captions, which have no line to move to."""
    holders: list[tree.Node] = [*post.title, *post.description]
    for node in walk((post,)):
        kind = type(node)
        if kind is tree.Text or kind is tree.Math:
            continue
        match node:
            case tree.Heading() | tree.Table():
                holders.append(node)
            case tree.Figure():
                holders += node.caption
            case tree.Details():
                holders += node.summary
            case tree.Quote():
                holders += node.title
    return {id(node) for node in walk(holders) if type(node) is tree.Math}
