"""Forgetting donors, and the retention of their contact ids."""
