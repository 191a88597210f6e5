"""The report pages for fundraisers."""
