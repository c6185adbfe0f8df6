"""The tree as pages, lists, feeds and rich messages."""
