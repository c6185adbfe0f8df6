def as_native(tree):
    return None
