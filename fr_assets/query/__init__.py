"""Reading the tables with SQL: `connect()`, the file of views, and `fr-assets sql`."""
