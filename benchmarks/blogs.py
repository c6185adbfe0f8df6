"""Blogs to time: a copy of a real one, and generated ones in which no two formulas are alike."""

import base64
import io
import json
import random
import shutil
from pathlib import Path

from PIL import Image

_WORDS = "the a model loss step gives so we have each term is small when then and of".split()


def copied(posts: Path, root: Path) -> Path:
    """`posts` may be a blog, or its folder of posts."""
    blog = posts if (posts / "posts").is_dir() else posts.parent
    shutil.copytree(blog / "posts" if blog == posts else posts, root / "posts")
    if (blog / "macros.tex").exists():
        shutil.copy(blog / "macros.tex", root)
    (root / "tgpress.toml").write_text(
        'base_url = "https://example.org/"\n[telegram]\nrhash = "abcdef"\n'
    )
    return root


def sections(seed: int, count: int) -> str:
    """Each has eight text formulas, one drawn inline, one display formula and a listing."""
    chance = random.Random(seed)

    def term() -> str:
        letter = chance.choice([*"abcxyzw", r"\alpha", r"\theta", r"\lambda"])
        return f"{letter}{chance.choice('_^')}{{{chance.randrange(10**4)}}}"

    def words() -> str:
        return " ".join(chance.choices(_WORDS, k=12))

    return "".join(
        f"## Step {number}\n\n"
        + " ".join(f"{words()} ${term()} + {term()}$" for _ in range(8))
        + f" and $\\frac{{{term()}}}{{{term()}}}$.\n\n"
        + f"$$\n{term()} = \\sum_i \\frac{{{term()}}}{{{term()}}} + \\sqrt{{{term()}}}\n$$\n\n"
        + f"```python\ndef step(x):\n    return x * {chance.random()}\n```\n\n"
        for number in range(count)
    )


def generated(root: Path, posts: int, length: int = 4) -> Path:
    (root / "posts").mkdir(parents=True)
    for number in range(posts):
        text = f"---\ntitle: Post {number}\n---\n\n{sections(number, length)}"
        (root / "posts" / f"p{number}.md").write_text(text)
    return root


def _picture(seed: int, size: tuple[int, int], form: str) -> bytes:
    """Smooth shapes with grain, which compress about as a photo does."""
    shapes = Image.frombytes("RGB", (40, 30), random.Random(seed).randbytes(3600))
    image = shapes.resize(size, Image.Resampling.BICUBIC)
    if form == "JPEG":
        image = Image.blend(image, Image.effect_noise(size, 40).convert("RGB"), 0.2)
    file = io.BytesIO()
    image.save(file, form, quality=90)
    return file.getvalue()


def with_photos(root: Path, count: int) -> Path:
    (root / "posts").mkdir(parents=True)
    for number in range(count):
        (root / "posts" / f"{number}.jpg").write_bytes(_picture(number, (4000, 3000), "JPEG"))
    (root / "posts/trip.md").write_text("\n\n".join(f"![]({n}.jpg)" for n in range(count)))
    return root


def with_notebook(root: Path, plots: int) -> Path:
    cells: list[dict[str, object]] = []
    for number in range(plots):
        plot = base64.b64encode(_picture(number, (640, 480), "PNG")).decode()
        cells.append({"cell_type": "markdown", "source": sections(number, 1)})
        cells.append(
            {"cell_type": "code", "source": "plot()", "outputs": [{"data": {"image/png": plot}}]}
        )
    (root / "posts").mkdir(parents=True)
    (root / "posts/analysis.ipynb").write_text(json.dumps({"cells": cells}))
    return root
