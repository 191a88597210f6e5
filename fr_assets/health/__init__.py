"""Whether all is well: `look.py` gathers the problems, and the rest of this package shows them or finds them."""
