"""The document tree, settings and diagnostics: data, with no I/O."""
