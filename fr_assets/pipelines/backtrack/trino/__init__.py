"""Trino's SQL on DuckDB. `translation.py` is the way in, and `functions/` holds what each function becomes."""
