"""TeX to real text or to PNG."""
