import base64
import json

from tests.legality import assert_legal
from tests.support import article_text, meta, picture

PNG = base64.b64encode(picture("a.png", 400, 300)).decode()
TABLE = """<div><style scoped>.dataframe th { color: red }</style>
<table border="1" class="dataframe">
  <thead><tr><th></th><th>price</th></tr></thead>
  <tbody>

    <tr><th>0</th><td>$5 *or* $6</td></tr>
  </tbody>
</table></div>"""


def notebook(*cells):
    return json.dumps(
        {"nbformat": 4, "metadata": {"language_info": {"name": "python"}}, "cells": cells}
    )


def markdown(source, **more):
    return {"cell_type": "markdown", "source": source.splitlines(True), **more}


def code(source, *outputs, **more):
    return {"cell_type": "code", "source": source, "outputs": outputs, **more}


def test_cells_attachments_and_outputs_are_shown_and_nothing_is_run(blog):
    cells = notebook(
        {"cell_type": "raw", "source": "---\ndate: 2026-03-09\n---"},
        markdown(
            "# Fit\n\n$\\def\\w{w}$ ![](attachment:a.png)",
            attachments={"a.png": {"image/png": PNG}},
        ),
        code("open('ran', 'w')", {"text": ["10%\r100%\n", "\x1b[31mred\x1b[0m"]}),
        code("plot()", {"data": {"image/png": PNG, "text/plain": "<Figure>"}}),
        code("expr", {"data": {"text/latex": "$\\displaystyle \\frac{\\w}{2}$"}}),
        code("frame", {"data": {"text/html": TABLE, "text/plain": "plain"}}),
        code("secret", metadata={"tags": ["remove-cell"]}),
    )
    assert "warning" not in blog.write("posts/post.ipynb", cells).build().output
    page = blog.page()
    assert_legal(page, blog.site / "post")
    assert meta(page, "og:title") == "Fit" and page.css_first("time")
    assert len(page.css('img[width="400"]')) == 2
    assert page.css_first("figure.math") and page.css_first('pre[data-language="python"]')
    assert page.css_first('pre[data-language="output"]').text() == "100%\nred"
    assert page.css_first("td").text() == "$5 *or* $6"
    assert not {"secret", "<Figure>", "plain", "color:"} & set(article_text(page).split())
    assert not (blog.root / "ran").exists()


def test_an_error_names_the_cell(blog):
    blog.write("posts/post.ipynb", notebook(code("1"), markdown("Fine.\nNot $\\frc12$.")))
    assert "post.ipynb:cell 2:2:6" in blog.run("build").output


def test_a_broken_notebook_is_refused(blog):
    run = blog.write("posts/post.ipynb", '{"cells": 3}').run("build")
    assert run.code == 1 and "not a notebook" in run.output
