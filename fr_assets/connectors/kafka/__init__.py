"""Kafka topics as feeds of raw files."""
