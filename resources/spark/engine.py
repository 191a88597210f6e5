"""Derived tables on Spark, which reads the lake's files and writes into its staging folder."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from sqlglot.errors import SqlglotError

from fr_assets.resources import duck
from fr_assets.resources.errors import FrAssetsError, StoreError
from fr_assets.resources.spark.dialect import spark_type, translate
from fr_assets.resources.spark.session import Session
from fr_assets.resources.table import Grain, Table


class SparkEngine:
    """Starts Spark for its first query. Once Spark has proved out of reach, the other tables do not wait again."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._started = False
        self._obstacle: FrAssetsError | None = None

    def write(
        self,
        table: Table,
        query: str,
        parameters: Mapping[str, object],
        inputs: Mapping[Table, Sequence[Path]],
        folder: Path,
        only: date | None = None,
    ) -> None:
        if self._obstacle:
            raise self._obstacle
        session = self._session
        try:
            text, bound = translate(duck.partitioned_rows(table, query), parameters, inputs)
            if not self._started:
                self._started = True
                session.start()
            session.run(lambda: self._write(text, bound, inputs, folder))
        except FrAssetsError as error:
            self._obstacle = error
            raise
        except SqlglotError as error:
            raise FrAssetsError(
                f"Cannot translate the SQL of {table.name} for Spark ({session.cause(error)}): use FR_ENGINE=duckdb."
            ) from None
        except Exception as error:
            cause = session.cause(error)
            remedy = _SHARE_THE_LAKE if re.search("PATH_NOT_FOUND|FILE_NOT_EXIST", cause) else session.remedy
            raise StoreError(f"Spark could not compute {table.name} ({cause}): {remedy}.") from None
        # Without this, rows written to another machine's disk would pass for an empty result.
        if not (folder / "_SUCCESS").exists():
            raise StoreError(f"What Spark wrote of {table.name} is not in {folder}: {_SHARE_THE_LAKE}.")

    def close(self) -> None:
        self._session.close()

    def _write(self, text: str, bound: dict[str, object], inputs: Mapping[Table, Sequence[Path]], folder: Path) -> None:
        for source, files in inputs.items():
            self._read(source, files).createOrReplaceTempView(source.name)
        writer = self._session.spark.sql(text, args=bound).write.partitionBy("_partition")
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
            # Takes no column from the names of folders.
            reader = reader.option("recursiveFileLookup", "true")
        patterns = ["file:" + re.sub(r"([\\{}\[\]*?])", r"\\\1", str(file)) for file in files]
        return reader.parquet(*patterns).select(*types)


_SHARE_THE_LAKE = "the lake must be at the same path on Spark's driver and on every worker"
