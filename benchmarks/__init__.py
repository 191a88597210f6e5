"""Each pipeline beside its baseline, in one run. `python -m benchmarks --help` says how."""
