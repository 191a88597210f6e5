"""Answers from the public tables of the lake, for the pages and the command line."""
