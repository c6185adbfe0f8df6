"""The watcher and the live-reload server."""
