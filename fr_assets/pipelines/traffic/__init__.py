"""Traffic: request logs and hourly counts to reports."""
