"""What came of each page view in a campaign, by minute, hour and day."""
