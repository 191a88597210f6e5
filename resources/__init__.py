"""The outside world: lake, ledger, engines and databases. Nothing here knows a pipeline."""
