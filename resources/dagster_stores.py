"""The lake, MySQL and Cassandra as Dagster resources, for a user's own assets.

Their config is the home alone. The URLs come from its settings, so no password reaches Dagster's UI.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar

import dagster as dg
import sqlalchemy as sa
from pydantic import Field

from fr_assets.catalog.catalog import Catalog
from fr_assets.discovery import home_folder
from fr_assets.home import Home
from fr_assets.pipeline import PipelineDeclaration
from fr_assets.query.connection import snapshot

if TYPE_CHECKING:
    import pandas as pd


class HomeResource(dg.ConfigurableResource[Any]):
    home: str | None = Field(None, description="The home's folder; else FR_HOME.")

    def _open_home(self) -> Home:
        return Home(home_folder(self.home))


class LakeResource(HomeResource):
    """The lake. An asset asks for it as `fr_lake`."""

    # Pipelines that are neither installed nor in the home. A class variable, since they cannot be Dagster config.
    pipelines: ClassVar[Sequence[PipelineDeclaration]] = ()

    def query(self, sql: str, parameters: Mapping[str, object] | None = None) -> "pd.DataFrame":
        """Runs DuckDB's SQL, with `$name` parameters, on the lake as of one moment."""
        with self._open_home() as home:
            catalog = Catalog(home.settings, home.folder, self.pipelines)
            with snapshot(home, catalog, sql) as connection:
                return connection.execute(sql, parameters).df()


class MySQLResource(HomeResource):
    """The database of `mysql_url`, or its embedded stand-in. An asset asks for it as `fr_mysql`."""

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        """A SQLAlchemy connection, which commits when the block ends without an error."""
        with self._open_home() as home, home.pgehres.connect() as connection:
            yield connection
            connection.commit()

    def query(self, sql: str, parameters: Mapping[str, object] | None = None) -> "pd.DataFrame":
        """Runs a query, with `:name` parameters."""
        import pandas as pd

        with self.connect() as connection:
            result = connection.execute(sa.text(sql), parameters)
            return pd.DataFrame.from_records(result.all(), columns=list(result.keys()), coerce_float=True)


class CassandraResource(HomeResource):
    """The keyspace of `cassandra_url`, or its embedded stand-in. An asset asks for it as `fr_cassandra`."""

    def query(self, cql: str, parameters: Sequence[object] = ()) -> "pd.DataFrame":
        """Runs a query, with `?` parameters. The embedded stand-in is SQLite, and gives days as text."""
        import pandas as pd

        with self._open_home() as home:
            columns, rows = home.serving.query(cql, parameters)
        return pd.DataFrame(rows, columns=columns)
