"""Small inputs with their right results. `cases/README.md` explains the keys."""

import re
import tomllib
from pathlib import Path

import pytest

from tests.legality import assert_legal
from tests.support import picture

CASES = [
    pytest.param(case, id=f"{file.stem}: {case['name']}")
    for file in sorted((Path(__file__).parent / "cases").glob("*.toml"))
    for case in tomllib.loads(file.read_text("utf-8"))["case"]
]


def kind_of(formula):
    if "display" in formula.attributes["class"].split():
        return "d"
    return "p" if formula.tag == "img" or formula.css_first("img") else "t"


@pytest.mark.parametrize("case", CASES)
def test_case(blog, case):
    blog.write("posts/post.md", case["post"])
    for path, content in case.get("files", {}).items():
        if size := re.fullmatch(r"picture (\d+) (\d+)( transparent)?", content):
            content = picture(path, int(size[1]), int(size[2]), bool(size[3]))
        blog.write(path, content)

    run = blog.run("build")

    assert run.code == (1 if "fails" in case else 0), run.output
    for words in case.get("fails", []) + case.get("warns", []):
        assert words in run.output
    for secret in case.get("private", []):
        assert not [path for path, data in blog.files().items() if secret.encode() in data]
    if "fails" in case:
        return
    if case.get("quiet"):
        assert "warning" not in run.output
    page = blog.page()
    assert_legal(page, blog.site / "post")
    shown = " ".join(page.css_first("article").text().split())
    for words in case.get("text", []):
        assert words in shown
    for words in case.get("absent", []):
        assert words not in shown
    for selector in case.get("has", []):
        assert page.css_first(selector), selector
    for selector in case.get("lacks", []):
        assert not page.css_first(selector), selector
    if "math" in case:
        found = [(kind_of(one), one.attributes["data-tex"]) for one in page.css("article .math")]
        assert len(found) == len(case["math"]), found
        for (kind, tex), expected in zip(found, case["math"], strict=True):
            assert kind in {"i": "tp"}.get(expected[0], expected[0]), found
            assert "".join(expected[2:].split()) in ("", "".join(tex.split()))
