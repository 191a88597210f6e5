"""One SQL file for each chapter of Trino's function reference, in the notation that `../definitions.py` describes."""
