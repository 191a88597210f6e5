"""The pipelines that ship with fr-assets, a folder each. They register by entry point, as any other package does."""
