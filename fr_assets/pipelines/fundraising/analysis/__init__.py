"""The fundraising tables for analysts, in the lake."""
