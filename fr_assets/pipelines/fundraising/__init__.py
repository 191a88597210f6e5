"""Fundraising: banner and landing page logs to the counts in the pgehres database."""
