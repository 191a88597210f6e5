"""The pgehres database, in MySQL or embedded: its tables, and how files' rows go in and come out again."""
