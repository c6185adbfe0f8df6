"""`tgpress record`."""

import click


@click.command()
@click.argument("post")
@click.option(
    "--arrived", metavar="LINK", help="It is in the channel: the message's link or number."
)
@click.option("--forget", is_flag=True, help="It is not in the channel, and may be sent again.")
@click.option("--retire", is_flag=True, help="Its page is gone for good.")
@click.option("--rich", is_flag=True, help="This is about the post's rich message.")
def record(post: str, arrived: str | None, forget: bool, retire: bool, rich: bool) -> None:
    """Correct the record of what was sent for POST."""
    if bool(arrived) + forget + retire != 1:
        raise click.UsageError("Give one of --arrived, --forget and --retire.")
    from tgpress.pipeline.blog import open_blog
    from tgpress.pipeline.choice import slug_named
    from tgpress.pipeline.site import cache_of, with_site
    from tgpress.telegram.record import RECORD_FILE, FileStore, corrected

    blog = open_blog()
    store = FileStore(blog.root)
    is_slug = any(sent.slug == post for sent in store.load())
    slug = post if is_slug else with_site(blog, lambda site: slug_named(site, post))
    change = corrected(
        slug, "rich" if rich else "link", blog.settings.telegram.channel, arrived, retire
    )
    with cache_of(blog).lock("send"):
        store.change(change, "")
    click.echo(f"Updated {RECORD_FILE}. Commit and push it.")
