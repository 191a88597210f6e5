"""Backtrack: SQL tasks whose rows become events and user properties."""
