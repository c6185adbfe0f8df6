"""Telegram's rules, stated once: fit a tree, check a page, the template, the link."""
