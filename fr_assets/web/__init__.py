"""The HTTP API and the report pages."""
