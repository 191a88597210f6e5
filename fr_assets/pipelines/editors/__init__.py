"""Editor impact: from edits and pageviews, how often the pages that each editor worked on are read."""
