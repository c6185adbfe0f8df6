"""What `tgpress.toml` says."""

from typing import Final

from msgspec import Struct

SETTINGS_FILE: Final = "tgpress.toml"


class Telegram(Struct, frozen=True):
    # `@name`, or a private channel's numeric id.
    channel: str = ""
    rhash: str = ""
    api_url: str = "https://api.telegram.org"


class Settings(Struct, frozen=True):
    title: str = ""
    description: str = ""
    author: str = ""
    language: str = "en"
    # Ends in a slash. Empty when it isn't known.
    base_url: str = ""
    telegram: Telegram = Telegram()
