"""The editor service."""
