"""One piece of syntax to a file. `reader.markdown` says which character tries which rule."""
