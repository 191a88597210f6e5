"""Derived tables on Spark, which reads the lake's files and writes into its staging folder."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from sqlglot.errors import SqlglotError

from fr_assets.resources import duck
from fr_assets.resources.engine import PartOfDay
from fr_assets.resources.errors import FrAssetsError, StoreError
from fr_assets.resources.spark.dialect import spark_type, translate, translate_condition
from fr_assets.resources.spark.session import Session
from fr_assets.resources.table import Grain, Table


class SparkEngine:
    """Starts Spark on the first query. If Spark is unreachable, later tables fail at once with the same error."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._started = False
        self._fatal_error: FrAssetsError | None = None

    def write(
        self,
        table: Table,
        query: str,
        parameters: Mapping[str, object],
        inputs: Mapping[Table, Sequence[Path]],
        folder: Path,
        only: date | None = None,
        part_of_day: PartOfDay | None = None,
    ) -> None:
        if self._fatal_error:
            raise self._fatal_error
        session = self._session
        try:
            rows = (
                duck.rows_by_span(table, query, part_of_day.spans)
                if part_of_day
                else duck.partitioned_rows(table, query)
            )
            text, bound = translate(rows, parameters, inputs)
            if not self._started:
                self._started = True
                session.start()
            session.run(lambda: self._write(text, bound, inputs, folder, part_of_day))
        except FrAssetsError as error:
            self._fatal_error = error
            raise
        except SqlglotError as error:
            raise FrAssetsError(
                f"Cannot translate the SQL of {table.name} for Spark ({session.cause(error)}): use FR_ENGINE=duckdb."
            ) from None
        except Exception as error:
            cause = session.cause(error)
            remedy = _SHARE_THE_LAKE if re.search("PATH_NOT_FOUND|FILE_NOT_EXIST", cause) else session.remedy
            raise StoreError(f"Spark could not compute {table.name} ({cause}): {remedy}.") from None
        # Without this check, rows written to another machine's disk would look like an empty result.
        if not (folder / "_SUCCESS").exists():
            raise StoreError(f"What Spark wrote of {table.name} is not in {folder}: {_SHARE_THE_LAKE}.")

    def close(self) -> None:
        self._session.close()

    def _write(
        self,
        text: str,
        bound: dict[str, object],
        inputs: Mapping[Table, Sequence[Path]],
        folder: Path,
        part_of_day: PartOfDay | None,
    ) -> None:
        for source, files in inputs.items():
            rows = self._read(source, files)
            if part_of_day and source in part_of_day.conditions:
                rows = rows.where(translate_condition(part_of_day.conditions[source]))
            rows.createOrReplaceTempView(source.name)
        keys = ["_partition", "_part"] if part_of_day else ["_partition"]
        writer = self._session.spark.sql(text, args=bound).write.partitionBy(*keys)
        writer.option("mapreduce.fileoutputcommitter.marksuccessfuljobs", "true")
        writer.parquet(f"file:{folder}", compression="snappy")

    def _read(self, table: Table, files: Sequence[Path]) -> Any:
        spark = self._session.spark
        types = {column.name: spark_type(column.type) for column in table.columns}
        if not files:
            nulls = ", ".join(f"CAST(NULL AS {kind}) AS `{name}`" for name, kind in types.items())
            return spark.sql(f"SELECT {nulls} WHERE false")
        reader = spark.read.schema(", ".join(f"`{name}` {kind}" for name, kind in types.items()))
        if table.grain is not Grain.WHOLE and table.partition_column in types:
            reader = reader.option("basePath", f"file:{files[0].parent.parent}")
        else:
            # Turns off partition discovery, so that no column comes from folder names.
            reader = reader.option("recursiveFileLookup", "true")
        patterns = ["file:" + re.sub(r"([\\{}\[\]*?])", r"\\\1", str(file)) for file in files]
        return reader.parquet(*patterns).select(*types)


_SHARE_THE_LAKE = "the lake must be at the same path on Spark's driver and on every worker"
