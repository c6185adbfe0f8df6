"""The keys and values of YAML or TOML front matter, with every scalar as it was written."""

import re
from typing import Any, Final, NamedTuple

from tgpress.model.diagnostic import Place, Report

Value = str | list["Value"] | dict[str, "Value"]

OPENER: Final = re.compile(
    r"(?:\s*<!--(?:[^-]|-(?!->)){0,2000}-->){0,5}\s*?^(---|\+\+\+)[ \t]*\n", re.MULTILINE
)
_FIRST_KEY: Final = re.compile(
    r"""(?:\s*#.*\n)*\s*(?:["']?\w[\w .-]{0,40}["']?[ \t]*[:=]|\[\w+\]\n)"""
)
_KEY_LINE: Final = re.compile(r"""(?m)^[ \t]*["']?([\w-]+)["']?[ \t]*[:=][ \t]*(.*)""")
_QUOTED: Final = re.compile(r'(?m)^[\w-]+[ \t]*[:=][ \t]*".*')
_FORMULA: Final = re.compile(r"\$[^$]+\$|\\\\?\(.{1,500}?\\\)")
# Front matter is a few lines. Past these limits its parsers would take long or run out of stack.
MAX_LENGTH: Final = 100_000
_TOO_DEEP: Final = re.compile(r"(?:[\[{][^\[\]{}]*+){50}|(?:[-?] +){50}| {200}")


class Field(NamedTuple):
    value: Value
    place: Place


def split_front_matter(text: str, report: Report, cell: int = 0) -> tuple[dict[str, Field], str]:
    """The fields by lower-case key, and `text` with their lines left blank."""
    opener = OPENER.match(text)
    if not opener:
        return {}, text
    fence, first = opener[1], opener[0].count("\n")
    closer = re.compile(
        r"(?m)^(?:\+\+\+)[ \t]*$" if fence == "+++" else r"(?m)^(?:-{3,}|\.\.\.)[ \t]*$"
    )
    end = closer.search(text, opener.end())
    source = text[opener.end() : end.start() if end else None]
    is_empty = end and not re.sub(r"(?m)^#.*", "", source).strip() and "\n\n" not in source
    if not (_FIRST_KEY.match(source[:5000]) or is_empty):
        return {}, text
    if not end:
        source = source.partition("\n\n")[0]
    stop = end.end() if end else opener.end() + len(source)
    body = "\n" * text.count("\n", 0, stop) + text[stop:]

    def place(line: int) -> Place:
        return Place(first + line + 1, cell=cell)

    lines: dict[str, Field] = {}
    for number, row in enumerate(source.split("\n")):
        if found := _KEY_LINE.match(row):
            lines.setdefault(found[1].lower(), Field(found[2], place(number)))
    try:
        if not end:
            raise _BrokenError(-1, "is never closed", f"end it with a line of {fence}")
        if len(source) > MAX_LENGTH or _TOO_DEEP.search(source):
            raise _BrokenError(
                -1, "is too long or too deeply nested", "keep it to a few plain keys"
            )
        source = _QUOTED.sub(_with_tex_kept, source)
        pairs = _toml(source, lines, first) if fence == "+++" else _yaml(source)
    except _BrokenError as error:
        line, problem, hint = error.args
        report.error(place(line), f"the front matter {problem}", hint)
        # Whatever else is wrong, a draft must stay a draft.
        return {
            key: Field(field.value.partition("#")[0].strip(" \"'"), field.place)
            for key, field in lines.items()
            if key in ("draft", "published", "publish", "slug") and isinstance(field.value, str)
        }, body
    fields: dict[str, Field] = {}
    for key, value, line in pairs:
        earlier = fields.setdefault(key.lower(), Field(value, place(line)))
        if earlier.value != value:
            fields[f"{key.lower()} again"] = Field(value, place(line))
    return fields, body


def _with_tex_kept(line: re.Match[str]) -> str:
    r"""Between double quotes, the `\t` of `$\theta$` would be read as a tab."""
    return _FORMULA.sub(
        lambda tex: re.sub(r'\\[\\"]|\\', lambda b: b[0].ljust(2, "\\"), tex[0]), line[0]
    )


class _BrokenError(Exception):
    """The line within the front matter, from 0; the problem; a hint."""


def _yaml(source: str) -> list[tuple[str, Value, int]]:
    import yaml

    def value(node: yaml.Node, depth: int) -> Value:
        if isinstance(node, yaml.ScalarNode):
            return (
                "" if not node.style and node.value in ("~", "null", "Null", "NULL") else node.value
            )
        # Aliases can make a few lines vast, and nothing that is read lies deeper.
        if depth == 2:
            return ""
        if isinstance(node, yaml.SequenceNode):
            return [value(item, depth + 1) for item in node.value[:200]]
        return {
            str(key.value)[:80]: value(item, depth + 1)
            for key, item in node.value[:20]
            if isinstance(key, yaml.ScalarNode)
        }

    hint = "write each line as key: value, with quotes around a value that has a colon or a bracket"
    try:
        root = yaml.compose(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        raise _BrokenError(
            mark.line if mark else 0, f"can't be read: {error.problem}", hint
        ) from None
    except yaml.YAMLError:
        raise _BrokenError(0, "holds a control character", "remove it") from None
    if root is None:
        return []
    if not isinstance(root, yaml.MappingNode):
        raise _BrokenError(0, "is not a list of keys", hint)
    return [
        (key.value, value(item, 0), key.start_mark.line)
        for key, item in root.value[:200]
        if isinstance(key, yaml.ScalarNode)
    ]


def _toml(source: str, lines: dict[str, Field], first: int) -> list[tuple[str, Value, int]]:
    import tomllib

    def value(item: Any) -> Value:
        if isinstance(item, dict):
            return {key: value(inner) for key, inner in item.items()}
        return [value(inner) for inner in item] if isinstance(item, list) else str(item)

    try:
        table: dict[str, Any] = tomllib.loads(source, parse_float=str)
    except ValueError as error:
        line = re.search(r"line (\d+)", str(error))
        problem = f"can't be read: {str(error).partition(' (at')[0].lower()}"
        raise _BrokenError(
            int(line[1]) - 1 if line else 0, problem, 'write key = "value"'
        ) from None
    # Zola keeps its tags apart.
    if isinstance(table.get("taxonomies"), dict):
        table = table["taxonomies"] | table
    return [
        (key, value(item), lines[key.lower()].place.line - first - 1 if key.lower() in lines else 0)
        for key, item in table.items()
    ]
