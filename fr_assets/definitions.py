"""The Dagster code location of the home that `FR_HOME` names."""

from fr_assets.orchestration.build import build_defs

defs = build_defs()
