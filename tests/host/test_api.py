import io
import shutil
import sqlite3
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote, urljoin

import pytest
import urllib3
from PIL import Image
from selectolax.lexbor import LexborHTMLParser

from tests.support import eventually, picture


def pictures_of(host, slug):
    page = host.get(f"{slug}/")
    assert page.status == 200
    return [
        urljoin(f"{host.url}{slug}/", img.attributes["src"])
        for img in LexborHTMLParser(page.data).css("img")
    ]


def test_publish_edit_and_delete(blog, host):
    post = host.publish("One $\\frac12$.", title="My <b> title", author="Me")
    slug, token = post["slug"], post["edit_token"]
    assert post["url"] == f"{host.url}{slug}/" and quote(post["url"], safe="") in post["iv_url"]
    page = host.get(post["url"])
    assert b"My &lt;b&gt; title" in page.data and b" style=" not in page.data
    assert page.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert host.get(post["url"], headers={"If-None-Match": page.headers["ETag"]}).status == 304
    (formula,) = pictures_of(host, slug)
    assert "immutable" in host.get(formula).headers["Cache-Control"]

    first = {"If-Match": post["etag"]}
    edited = host.api("PUT", f"posts/{slug}", token, first, markdown="Two.")
    assert edited.status == 200 and edited.json()["iv_url"] != post["iv_url"]
    assert host.api("PUT", f"posts/{slug}", token, first, markdown="Stale.").status == 412
    assert host.api("PUT", f"posts/{slug}", token, markdown="$\\frc$").status == 422
    assert (
        b"Two." in host.get(post["url"]).data
        and b"My &lt;b&gt; title" in host.get(post["url"]).data
    )

    other = host.publish("Other.")["edit_token"]
    for method in ("GET", "PUT", "DELETE"):
        assert [host.api(method, f"posts/{slug}", key).status for key in ("", host.key, other)] == [
            401,
            403,
            403,
        ]
    assert not any(
        key.encode() in data for data in blog.files("data").values() for key in (token, host.key)
    )
    assert token not in host.log and slug.encode() not in host.get().data
    assert host.api("DELETE", f"posts/{slug}", token).status == 204
    assert (host.get(post["url"]).status, host.get(formula).status) == (404, 404)


def test_an_invite_is_needed_unless_it_is_open(blog, start):
    closed = start()
    for path in ("posts", "preview", "uploads", "export"):
        assert closed.api("POST", path, "wrong", markdown="x").status == 401
    assert closed.get(headers={"Host": "evil.example"}).status == 403
    new_key = blog.run("host", "invite", "--data", "data").stdout.split("#invite=")[1].strip()
    assert [closed.api("POST", "preview", key, markdown="x").status for key in (None, new_key)] == [
        401,
        200,
    ]
    opened = start("--open", "--base-url", "https://example.org/write")
    assert opened.publish("x")["url"].startswith("https://example.org/write/")
    assert opened.get("write/static/editor.js", headers={"Host": "example.org"}).status == 200
    assert (
        opened.api("POST", "posts", headers={"Sec-Fetch-Site": "cross-site"}, markdown="x").status
        == 403
    )


def test_posts_are_untrusted(blog, host):
    blog.write("secret.png", picture("a.png", 400, 300)).write("macros.tex", "\\def\\mine{1}")
    host.publish("$\\def\\mine{1}\\mine$ <script>alert(1)</script>")
    for text in (
        "$\\mine$",
        "![](secret.png)",
        f"![]({blog.root}/secret.png)",
        "![[tgpress.sqlite]] $\\def\\a{\\a\\a}\\a$",
    ):
        answer = host.api("POST", "posts", markdown=f"One.\n\n{text}", title="T")
        assert answer.status == 422 and answer.json()["diagnostics"][0]["line"] == 3, text
    drawing = (
        f'<svg xmlns="http://www.w3.org/2000/svg"><image href="{blog.root}/secret.png"/></svg>'
    )
    assert host.api("POST", "uploads", body=drawing.encode()).status == 422


def test_a_post_that_takes_too_long_costs_only_its_own_request(host):
    filters = '<filter id="f">' + '<feMorphology radius="40"/>' * 300 + "</filter>"
    slow = f'<svg viewBox="0 0 100 100">{filters}<rect width="100" height="100" filter="url(#f)"/></svg>'
    with ThreadPoolExecutor() as pool:
        bad = pool.submit(host.api, "POST", "posts", markdown=slow)
        for _ in range(3):
            assert host.get(host.publish("Fine $\\frac12$.")["url"]).status == 200
        assert not bad.done()
        assert bad.result().status == 422 and "seconds" in bad.result().json()["error"]
        assert len(list(pool.map(host.publish, ["After."] * 4))) == 4


def test_limits_answer_413_and_429(host):
    assert host.api("POST", "posts", markdown="x" * 600_000).status == 413
    assert host.api("POST", "uploads", body=b"x" * 11 * 2**20).status == 413
    assert host.api("POST", "posts", body=b"{").status == 400
    refused = eventually(
        lambda: next(
            (a for _ in range(70) if (a := host.api("POST", "posts", "wrong")).status == 429), None
        )
    )
    assert int(refused.headers["Retry-After"]) >= 1


def test_a_download_builds_as_a_blog_post(blog, host):
    exif = Image.Exif()
    exif[0x010F] = "secret camera"
    photo = io.BytesIO()
    Image.new("RGB", (400, 300)).save(photo, "JPEG", exif=exif)
    name = host.api("POST", "uploads", body=photo.getvalue()).json()["name"]
    assert b"secret" not in host.get(f"media/{name}").data
    archive = host.api(
        "POST", "export", markdown=f"---\ntags: a\n---\n![]({name})", title='A "trip"'
    ).data
    zipfile.ZipFile(io.BytesIO(archive)).extractall(blog.root / "posts")
    blog.build()
    assert blog.page("a-trip").css_first("h1").text() == 'A "trip"' and blog.page("a-trip").css(
        "figure img"
    )


def test_nothing_acknowledged_is_lost_to_kill_9(start):
    acknowledged, key = [], None
    for round_number in range(3):
        host = start(key=key)
        key, before = host.key, len(acknowledged)

        def keep_publishing(writer, host=host, round_number=round_number):
            with pytest.raises(urllib3.exceptions.HTTPError):
                for n in range(10**6):
                    answer = host.api(
                        "POST", "posts", markdown=f"$$\\frac{{{writer}}}{{{round_number}.{n}}}$$"
                    )
                    if answer.status == 201:
                        acknowledged.append(answer.json())

        writers = [threading.Thread(target=keep_publishing, args=(n,)) for n in range(3)]
        for writer in writers:
            writer.start()
        eventually(lambda before=before: len(acknowledged) >= before + 10)
        host.process.kill()
        for writer in writers:
            writer.join()
    host = start(key=key)
    for post in acknowledged:
        assert [host.get(url).status for url in pictures_of(host, post["slug"])] == [200]
        assert host.api("GET", f"posts/{post['slug']}", post["edit_token"]).status == 200


def test_the_operator_lists_backs_up_and_removes(blog, start):
    host = start()
    post = host.publish("$$x$$", title="Spam \x1b[2J")

    def operate(*action):
        return blog.run("host", "--data", "data", *action)

    assert (
        operate("list").stdout.startswith(f"{post['slug']}\t")
        and "\x1b" not in operate("list").stdout
    )
    assert [operate("backup", "copy.sqlite").code for _ in range(2)] == [0, 1]
    assert [operate("remove", post["slug"]).code for _ in range(2)] == [0, 1]
    assert host.get(post["url"]).status == 404
    host.stop()
    shutil.rmtree(blog.root / "data")
    blog.write("data/tgpress.sqlite", (blog.root / "copy.sqlite").read_bytes())
    restored = start()
    assert [restored.get(url).status for url in pictures_of(restored, post["slug"])] == [200]


def test_the_first_format_opens_whole_and_a_later_one_is_refused(blog, start):
    (blog.root / "data").mkdir()
    database = sqlite3.connect(blog.root / "data/tgpress.sqlite")
    script = Path(__file__).with_name("format_1.sql").read_text()
    database.executescript(script.replace("TOKEN_HASH", sha256(b"token").hexdigest()))
    host = start()
    assert (host.get("old/").data, host.get("media/a.png").data) == (b"page", b"picture")
    assert host.api("GET", "posts/old", "token").json()["markdown"] == "Text."
    assert host.api("PUT", "posts/old", "token", markdown="New.").status == 200
    database.execute("PRAGMA user_version = 999")
    database.close()
    assert "upgrade tgpress" in blog.run("host", "--data", "data", "list").output
