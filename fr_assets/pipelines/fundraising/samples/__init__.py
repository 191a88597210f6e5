"""Made-up fundraising logs in the real formats, for the demo, benchmarks and tests."""
