"""Raw files to the lake, the same way for every source: find, read, judge each line, commit whole."""
