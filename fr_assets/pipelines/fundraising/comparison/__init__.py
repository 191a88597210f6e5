"""The banner test: which of a campaign's banners raises more than the control."""
