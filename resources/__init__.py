"""The outside world: lake, ledger, engines and databases. Nothing here knows a pipeline."""

# In a clone, Python also finds this folder as `resources`, and would load a second copy of every class.
if __name__ != "fr_assets.resources":
    raise ImportError("Import Table, Column and sql_beside from fr_assets. This folder is fr_assets.resources.")
