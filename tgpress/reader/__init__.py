"""Markdown, notebooks, front matter and raw HTML to the tree."""
