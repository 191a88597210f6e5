"""Other systems: Kafka as a feed of raw files; Cassandra, Druid and Iceberg as stores that tables are published to."""
