"""The pgehres database, in MySQL or embedded: its tables, and publishing and retracting the rows of files."""
