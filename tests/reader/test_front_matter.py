import pytest

from tests.support import meta


@pytest.mark.parametrize(
    ("written", "iso"),
    [
        *((w, "2026-03-09") for w in ("2026-3-9", "2026/03/09", "9 March 2026", "Mar 9th, 2026")),
        *((w, "2026-03-09") for w in ("09.03.2026", "9 марта 2026 г.", "'20260309'")),
        ("25/03/2026", "2026-03-25"),
        ("03/25/2026", "2026-03-25"),
        ("2026-03-09 10:00:00 +0300", "2026-03-09T10:00:00+03:00"),
        ("March 9, 2026 at 1:05 PM", "2026-03-09T13:05:00+00:00"),
    ],
)
def test_dates_as_people_write_them(blog, written, iso):
    assert (
        blog.show(f"---\ndate: {written}\n---\nText.").css_first("time").attributes["datetime"]
        == iso
    )


@pytest.mark.parametrize(
    "line", ["date: 2026-02-30", "date: soon", "slug: ../..", "title: [a, b]", "announce: 2"]
)
def test_a_bad_value_names_its_line(blog, line):
    run = blog.write("posts/post.md", f"---\nlayout: post\n{line}\n---\nText.").run("build")
    assert run.code == 1 and "post.md:3" in run.output and "hint:" in run.output


def test_a_files_name_gives_a_date_and_a_title(blog):
    blog.write("posts/2026-03-09-first-steps.md", "Text.").build()
    page = blog.page("2026-03-09-first-steps")
    assert meta(page, "og:title") == "First steps"
    assert page.css_first("time").text() == "9 March 2026"


def test_a_heading_that_repeats_the_title_is_shown_once(blog):
    assert len(blog.show("---\ntitle: Same\n---\n# Same\n\nText.").css("h1, h2")) == 1


def test_a_file_that_is_not_utf8_is_named(blog):
    run = blog.write("posts/post.md", "One\nДва".encode("cp1251")).run("build")
    assert run.code == 1 and "post.md:2" in run.output and "UTF-8" in run.output


def test_a_bom_and_windows_line_ends_change_no_byte_of_the_site(blog):
    text = "---\ntitle: T\n---\n$$\n\\a\n$$\n\n```c\nint a;\n```\n"
    files = {"posts/post.md": text, "macros.tex": "\\def\\a{x}\n", "tgpress.toml": 'title = "B"\n'}
    sites = []
    for start, end in (("", "\n"), ("\ufeff", "\r\n")):
        for path, content in files.items():
            blog.write(path, start + content.replace("\n", end))
        blog.build()
        sites.append(blog.files())
    assert sites[0] == sites[1]
