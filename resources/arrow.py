"""Tuning of pyarrow."""

import sys
from importlib.abc import MetaPathFinder

import pyarrow as pa


def spare_pandas_import() -> None:
    """pyarrow imports pandas just to see that a list is no Series, which takes a tenth of a short run.

    It asks only once whether pandas is there, and imports it all the same when it is asked for a data frame.
    Until then it takes a Series for a plain sequence, in which NaN is not null.
    """
    finder = _NoPandas()
    sys.meta_path.insert(0, finder)
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(finder)


class _NoPandas(MetaPathFinder):
    def find_spec(self, fullname: str, *_: object, **__: object) -> None:
        if fullname == "pandas":
            raise ModuleNotFoundError(fullname)
