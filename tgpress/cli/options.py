"""Options that several commands share."""

from pathlib import Path
from typing import Final

import click

posts_option: Final = click.option(
    "--posts",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder of posts.  [default: posts]",
)
base_url_option: Final = click.option(
    "--base-url",
    metavar="URL",
    help="The site's address.  [default: from tgpress.toml, or from the GitHub remote]",
)
drafts_option: Final = click.option("--drafts", is_flag=True, help="Include drafts.")
host_option: Final = click.option(
    "--host", default="127.0.0.1", show_default=True, help="The address to listen on."
)
wait_option: Final = click.option(
    "--wait",
    type=click.FloatRange(0, 86_400),
    default=0,
    metavar="SECONDS",
    help="How long to wait for the deploy.",
)
port_option: Final = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="[default: 8000, or the next free one]",
)
