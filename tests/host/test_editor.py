import pytest
from playwright.sync_api import expect

from tests.support import picture

expect.set_options(timeout=30_000)


@pytest.fixture
def visit(browser):
    """Opens an address in a browser of its own, or in a new tab beside the given page."""
    contexts, errors = [], []

    def visit(url, beside=None, width=1300):
        size = {"width": width, "height": 800}
        contexts.append(
            beside.context
            if beside
            else browser.new_context(viewport=size, permissions=["clipboard-read"])
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on(
            "console",
            lambda said: "Content Security Policy" in said.text and errors.append(said.text),
        )
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors


def test_write_publish_edit_and_delete(host, visit):
    page = visit(f"{host.url}#invite={host.key}")
    expect(page).to_have_url(host.url)
    page.get_by_label("Title").fill("Halves")
    page.get_by_label("Markdown").fill("One.\n\nHalf is $\\frc12$.")
    expect(page.locator("#mistakes")).to_contain_text("Line 3 unknown command")
    expect(page.locator("#lines .error")).to_have_text("Half is $\\frc12$.")
    page.get_by_label("Markdown").fill("Half is $\\frac12$.")
    expect(page.frame_locator("iframe").locator("img.math")).to_have_js_property("complete", True)
    page.evaluate(
        """bytes => {
          const clipboardData = new DataTransfer();
          clipboardData.items.add(new File([new Uint8Array(bytes)], 'a.png', { type: 'image/png' }));
          document.activeElement.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
        }""",
        list(picture("a.png", 400, 300)),
    )
    expect(page.frame_locator("iframe").locator("figure img")).to_have_js_property(
        "naturalWidth", 400
    )

    closed, page = page, visit(host.url, beside=page)
    closed.close()
    expect(page.get_by_label("Title")).to_have_value("Halves")
    page.get_by_role("button", name="Publish").click()
    page.get_by_text("Copy the message").click()
    assert page.evaluate("navigator.clipboard.readText()").startswith("https://t.me/iv?url=")
    url, secret = page.locator("#url").inner_text(), page.locator("#secret").input_value()
    expect(visit(url).locator("article img")).to_have_count(2)

    phone = visit(secret, width=390)
    expect(phone.get_by_label("Title")).to_have_value("Halves")
    assert (
        "token" not in phone.url and phone.evaluate("document.documentElement.scrollWidth") <= 390
    )
    phone.get_by_label("Markdown").fill("From the phone.")
    phone.get_by_role("button", name="Preview").click()
    expect(phone.frame_locator("iframe").locator("#body")).to_have_text("From the phone.")
    with phone.expect_response("**/api/posts/*"):
        phone.get_by_role("button", name="Publish").click()

    page.get_by_label("Markdown").fill("From a stale tab.")
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("#status")).to_contain_text("changed elsewhere")
    assert b"From the phone." in host.get(url).data

    phone.get_by_text("More").click()
    with phone.expect_download() as download:
        phone.get_by_text("Download as Markdown").click()
    assert download.value.suggested_filename == "halves.zip"
    phone.get_by_text("More").click()
    phone.get_by_text("Delete this post").click()
    expect(phone.locator("#status")).to_have_text("The post is deleted.")
    assert host.get(url).status == 404


def test_without_an_invite_it_says_so(host, visit):
    expect(visit(host.url).locator("#status")).to_contain_text("invite")


def test_two_tabs_keep_two_drafts(host, visit):
    first = visit(f"{host.url}#invite={host.key}")
    second = visit(f"{host.url}#invite=mistyped", beside=first)
    expect(second.frame_locator("iframe").locator("#heading")).to_have_text("Untitled")
    first.get_by_label("Markdown").fill("An essay.")
    second.get_by_label("Markdown").fill("A note.")
    second.get_by_role("button", name="Publish").click()
    expect(second.locator("#published")).to_be_visible()
    expect(visit(host.url, beside=second).get_by_label("Markdown")).to_have_value("An essay.")


def test_a_bad_connection_neither_doubles_nor_empties_a_post(blog, host, visit):
    page = visit(f"{host.url}#invite={host.key}")
    page.get_by_label("Markdown").fill("Text.")
    page.route("**/api/posts", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("#status")).to_contain_text("Press Publish again")
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("#published")).to_be_visible()
    (listed,) = blog.run("host", "list", "--data", "data").stdout.splitlines()

    page.route("**/api/posts/*", lambda route: route.fulfill(status=502), times=1)
    page.reload()
    expect(page.locator("#status")).to_contain_text("can't be opened")
    expect(page.get_by_role("button", name="Publish")).to_be_disabled()

    page.reload()
    page.get_by_label("Markdown").fill("Changed.")
    blog.run("host", "remove", listed.split()[0], "--data", "data")
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("#status")).to_contain_text("has been removed")
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("#published")).to_be_visible()
