"""The access logs of anybody's web server, as sources of `requests`."""
