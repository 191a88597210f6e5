"""Publishing lake tables to Iceberg. PyIceberg is imported when a catalog is first used."""
