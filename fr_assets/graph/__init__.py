"""The graph of tables, free of Dagster: steps that write tables, the staleness rule, and checks."""
