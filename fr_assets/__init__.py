"""fr-assets turns Wikimedia-style log files into tables that people can trust.

The public surface is the command line, the settings, the tables and `fr_assets.definitions`. The rest is internal.
"""
