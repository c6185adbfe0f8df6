"""Whole commands, timed beside Hugo in one run: `make bench POSTS=folder`."""
