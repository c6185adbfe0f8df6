"""`tgpress changed`."""

import click

from tgpress.cli.options import base_url_option


@click.command()
@click.argument("commit")
@base_url_option
def changed(commit: str, base_url: str | None) -> None:
    """For the workflow: list the posts changed since COMMIT, as Markdown."""
    from tgpress.pipeline.blog import open_blog
    from tgpress.pipeline.site import with_site
    from tgpress.telegram.changes import change_list

    click.echo(with_site(open_blog(base_url=base_url), lambda site: change_list(site, commit)))
