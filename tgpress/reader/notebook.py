"""Jupyter notebooks: their cells and stored outputs. Nothing is executed."""

import base64
import re
from typing import Any, Final

import msgspec
from msgspec import Struct, structs

from tgpress.model import tree
from tgpress.model.diagnostic import Place, Refusal, Report
from tgpress.model.walk import rewrite
from tgpress.reader.builder import Builder
from tgpress.reader.cell_options import shown_of
from tgpress.reader.fields import Field, split_front_matter
from tgpress.reader.flow import as_blocks
from tgpress.reader.html import add_literal_html
from tgpress.reader.limits import MAX_POST_BYTES
from tgpress.reader.tokens import add_markdown

Lines = str | list[str]
Bundle = dict[str, Any]

_PICTURES: Final = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_COLOURS: Final = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class _Output(Struct):
    text: Lines = ""
    data: Bundle = {}
    traceback: list[str] = []


class _Cell(Struct):
    cell_type: str
    source: Lines = ""
    metadata: Bundle = {}
    attachments: dict[str, Bundle] | None = None
    outputs: list[_Output] = []


class Notebook(Struct):
    cells: list[_Cell]
    metadata: Bundle = {}


def open_notebook(text: str, report: Report) -> tuple[dict[str, Field], Notebook]:
    """Its front matter, from the first cell, and the notebook without it."""
    try:
        notebook = msgspec.json.decode(text, type=Notebook)
    except (msgspec.DecodeError, RecursionError) as error:
        hint = "open it in Jupyter and save it again"
        raise Refusal(f"this is not a notebook of format 4: {error}", hint) from None
    for number, cell in enumerate(notebook.cells, 1):
        cell.source = _joined(cell.source)
        report.quote_from(cell.source, number)
    if sum(len(cell.source) for cell in notebook.cells) > MAX_POST_BYTES:
        raise Refusal(f"its cells hold more than {MAX_POST_BYTES >> 20} MB", "split the notebook")
    fields = {
        key: Field(str(notebook.metadata[key]), Place())
        for key in ("title", "draft")
        if isinstance(notebook.metadata.get(key), str | bool)
    }
    # Colab and others put a cell of their own first.
    for number, cell in enumerate(notebook.cells[:3], 1):
        is_likely = number == 1 or cell.cell_type == "raw" or "\ndraft:" in cell.source
        if is_likely and cell.cell_type != "code":
            written, cell.source = split_front_matter(_joined(cell.source), report, number)
            fields |= written
    return fields, notebook


def notebook_blocks(notebook: Notebook, builder: Builder) -> list[tree.Block]:
    language = _get(notebook.metadata, "language_info", "name") or _get(
        notebook.metadata, "kernelspec", "language"
    )
    blocks: list[tree.Block] = []
    for number, cell in enumerate(notebook.cells, 1):
        source, place = _joined(cell.source), Place(1, cell=number)
        tags = str(cell.metadata.get("tags", "")).replace("_", "-")
        if "remove-cell" in tags:
            continue
        if cell.cell_type == "markdown":
            add_markdown(builder, source, number)
        elif cell.cell_type == "code":
            shown = shown_of(source, builder.cell_defaults)
            if shown.code.strip() and "remove-input" not in tags:
                code = tree.CodeBlock(
                    shown.code, re.sub(r"[^\w+#-]", "", language.lower()) or "python"
                )
                builder.add(tree.Details((), (code,)) if "hide-input" in tags else code)
            for output in cell.outputs if shown.output and "remove-output" not in tags else ():
                _add_output(builder, output, place)
        elif source.strip():
            builder.report.warn(
                place, "a raw cell is left out", "make it a Markdown cell to show it"
            )
        blocks += _with_attachments(as_blocks(builder.take()), cell.attachments or {})
    return blocks


def _add_output(builder: Builder, output: _Output, place: Place) -> None:
    data = output.data
    markup = _joined(data.get("text/html", ""))
    if picture := _picture(data):
        builder.add(tree.Figure(picture, place=place))
    elif text := _joined(data.get("text/markdown") or data.get("text/latex") or ""):
        if "<table" in markup and "tabular" in text:
            add_literal_html(builder, markup, place)
        elif lone := re.fullmatch(r"\$\\displaystyle([^$]*)\$", text.strip()):
            builder.add(tree.Paragraph((tree.Math(lone[1], True, place),)))
        elif "text/markdown" not in data and not re.search(r"\$|\\[(\[]|\\begin", text):
            builder.add(tree.Paragraph((tree.Math(text, True, place),)))
        else:
            add_markdown(builder, text, place.cell)
    elif markup and len(markup) <= MAX_POST_BYTES and ("<table" in markup or _is_only_html(data)):
        add_literal_html(builder, markup, place)
    else:
        if markup or any(kind.startswith("application/") for kind in data):
            message = "an interactive or HTML output is shown as its plain text, if it has any"
            builder.report.warn(place, message, "make the cell output a picture")
        text = _joined(output.text or data.get("text/plain", "")) or "\n".join(output.traceback)
        # A progress bar rewrites its line; only the last state was ever seen.
        raw = (line.rstrip("\r").rpartition("\r")[2] for line in _COLOURS.sub("", text).split("\n"))
        if shown := "\n".join(raw).strip("\n"):
            builder.add(tree.CodeBlock(shown, "output"))


def _is_only_html(data: Bundle) -> bool:
    """Whether it is static HTML, whose plain text only names its class."""
    is_placeholder = _joined(data.get("text/plain", "<")).startswith("<")
    return is_placeholder and "<script" not in _joined(data["text/html"])


def _with_attachments(blocks: tuple[tree.Block, ...], files: dict[str, Bundle]) -> list[tree.Block]:
    def attached(figure: tree.Figure) -> list[tree.Figure]:
        name = figure.source.path if isinstance(figure.source, tree.ImageRef) else ""
        picture = _picture(files.get(name.removeprefix("attachment:"), {}))
        return [structs.replace(figure, source=picture) if picture else figure]

    return list(rewrite(tree.Item(blocks), {tree.Figure: attached}).children if files else blocks)


def _picture(bundle: Bundle) -> tree.ImageData | None:
    for kind in _PICTURES:
        if kind in bundle:
            text = (
                "".join(map(str, bundle[kind]))
                if isinstance(bundle[kind], list)
                else str(bundle[kind])
            )
            try:
                return tree.ImageData(text.encode() if "<" in text else base64.b64decode(text))
            except ValueError:
                return tree.ImageData(b"")
    return None


def _joined(lines: object) -> str:
    text = "".join(map(str, lines)) if isinstance(lines, list) else str(lines)
    return text.replace("\r\n", "\n").replace("\0", "\ufffd")


def _get(metadata: Bundle, table: str, key: str) -> str:
    return str(metadata[table].get(key, "")) if isinstance(metadata.get(table), dict) else ""
