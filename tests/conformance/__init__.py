"""Proofs on servers that are too large for `make test`. `make conformance` runs them."""
