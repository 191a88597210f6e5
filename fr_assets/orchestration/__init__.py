"""The graph of tables as Dagster sees it: assets, checks, the instance, and runs started from the command line."""
