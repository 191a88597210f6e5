"""The outside world: lake, ledger, engines and databases. Nothing here knows a pipeline."""

# In a clone, Python also finds this folder as `resources`, and would load a second copy of every class.
if __name__ != "fr_assets.resources":
    raise ImportError(
        "This `resources` is a folder of the clone of fr-assets. Import Table, Column and sql_beside from fr_assets, "
        "and a resources.py of your own as `from .resources import ...`."
    )
