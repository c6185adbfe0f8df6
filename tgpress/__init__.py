"""Markdown and LaTeX in, a site that Telegram opens as Instant View out."""

__version__ = "0.1.0"
