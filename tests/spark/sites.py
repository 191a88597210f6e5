from contextlib import contextmanager

from tests.site import Site


class SparkSite(Site):
    """Borrows the Spark that is already running."""

    def __init__(self, folder, spark, **settings):
        super().__init__(folder, engine="spark", **settings)
        self._spark = spark

    @contextmanager
    def open(self):
        with super().open() as (home, catalog):
            home.engine = self._spark
            yield home, catalog
