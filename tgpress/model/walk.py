"""Visiting and rewriting the tree, in reading order."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Final, TypeVar, cast

from msgspec import structs

from tgpress.model import tree
from tgpress.model.tree import Node

N = TypeVar("N", bound=Node)

# A post's body comes before its title because macros defined at its top serve the title too.
_HOLDS: Final[dict[type, tuple[str, ...]]] = {
    tree.Post: ("children", "notes", "title", "description"),
    tree.Quote: ("title", "children"),
    tree.Details: ("summary", "children"),
    tree.Table: ("caption", "children"),
    tree.Figure: ("caption",),
    tree.Embedded: ("block",),
    tree.Quoted: ("block",),
} | dict.fromkeys(
    (
        *(tree.Styled, tree.Link, tree.TextMath, tree.Paragraph, tree.Heading),
        *(tree.ListBlock, tree.Item, tree.Row, tree.Cell, tree.Note),
    ),
    ("children",),
)


def walk(nodes: Iterable[Node]) -> list[Node]:
    """Every node in and under `nodes`, parents first."""
    found: list[Node] = []

    def visit(nodes: Iterable[Node]) -> None:
        for node in nodes:
            found.append(node)
            for field in _HOLDS.get(type(node), ()):
                held = getattr(node, field)
                visit(held if type(held) is tuple else (held,))

    visit(nodes)
    return found


def find(node: Node, kind: type[N]) -> list[N]:
    return [found for found in walk((node,)) if type(found) is kind]


def rewrite(node: N, rules: dict[type, Callable[[Any], Sequence[Node]]]) -> N:
    """Replace each node of a type in `rules` by what its rule returns, children first.

    A rule answers a block with exactly one block, and an inline with any number of inlines.
    """

    def each(nodes: Iterable[Node]) -> list[Node] | None:
        result: list[Node] = []
        changed = False
        for old in nodes:
            kind = type(old)
            new = inside(old) if kind in _HOLDS else old
            if kind in rules:
                result.extend(rules[kind](new))
                changed = True
            else:
                result.append(new)
                changed = changed or new is not old
        return result if changed else None

    def inside(node: Node) -> Node:
        changes: dict[str, object] = {}
        for field in _HOLDS[type(node)]:
            held = getattr(node, field)
            many = type(held) is tuple
            if (new := each(held if many else (held,))) is not None:
                changes[field] = tuple(new) if many else new[0]
        return structs.replace(node, **changes) if changes else node

    return cast("N", inside(node))


def plain_text(nodes: Iterable[Node]) -> str:
    """The words of `nodes` on one line, with formulas as Unicode."""
    return " ".join(_words(nodes).split())


def _words(nodes: Iterable[Node]) -> str:
    parts: list[str] = []
    for node in nodes:
        match node:
            case tree.Text() | tree.Code():
                parts.append(node.text)
            case tree.TextMath() | tree.PictureMath():
                parts.append(node.plain)
            case tree.DisplayMath():
                parts.append(f" {node.plain} ")
            case tree.Math():
                parts.append(node.tex)
            case tree.CodeBlock():
                parts.append(f" {node.text} ")
            case tree.Styled() | tree.Link():
                parts.append(_words(node.children))
            case tree.Anchor() | tree.NoteRef():
                pass
            case _:
                parts.append(" ")
                for field in _HOLDS.get(type(node), ()):
                    held = getattr(node, field)
                    parts += [_words(held if type(held) is tuple else (held,)), " "]
    return "".join(parts)
