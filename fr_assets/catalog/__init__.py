"""All pipelines, checked and joined into one graph."""
