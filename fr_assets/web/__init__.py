"""The web server, and what report pages are declared with and drawn by."""
