"""The my_pipeline pipeline. Start at assets.py; the rules are in sql/."""
