"""Publishing lake tables to Druid."""
