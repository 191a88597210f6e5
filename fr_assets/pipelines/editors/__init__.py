"""Editor impact: edits and pageviews to how often the pages that each editor worked on are read."""
