"""Noticing that a campaign has stopped while its feed goes on."""
