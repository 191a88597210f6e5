"""Spark as the engine of derived tables. It is an optional extra, so pyspark is imported only as Spark starts."""
