"""All that a home's stores hold, without the row numbers that depend on the order of loading."""

from collections import Counter
from datetime import date

import duckdb

from fr_assets.pipelines.editors.serving import SERVED
from fr_assets.query.statements import query_frames
from fr_assets.resources import duck

NAMES = "JOIN project p ON p.id = project_id JOIN language l ON l.id = language_id JOIN country c ON c.id = country_id"
PGEHRES = {
    "files": "SELECT filename, impressiontype, timestamp, sample_rate, status, consumed_events, ignored_events, "
    "invalid_events FROM files",
    "cells": f"SELECT timestamp, banner, campaign, project, l.iso_code, c.iso_code, count "
    f"FROM bannerimpressions {NAMES}",
    "shares": "SELECT filename, b.timestamp, banner, s.count FROM files_and_bannerimpressions s "
    "LEFT JOIN files f ON f.id = file_id LEFT JOIN bannerimpressions b ON b.id = banner_imp_cell_id",
    "views": "SELECT v.timestamp, utm_source, landingpage, project, l.iso_code, c.iso_code, filename "
    f"FROM landingpageimpression_raw v {NAMES} LEFT JOIN files f ON f.id = file_id",
    "clicks": "SELECT u.timestamp, utm_source, contact_id, link_id, filename FROM donatewiki_unique u "
    "LEFT JOIN files f ON f.id = file_id",
    "look-ups": "SELECT project FROM project UNION ALL SELECT iso_code FROM language "
    "UNION ALL SELECT iso_code FROM country",
}


def snapshot(site, widths=None):
    """The lake is read from its folders, as another engine would, so that a stray file counts too.

    `widths` cuts the rows of some tables to their first columns.
    """
    held = {}
    with site.open() as (home, catalog):
        for table in catalog.queryable_tables:
            if files := sorted((home.lake.root / table.folder).rglob("*.parquet")):
                try:
                    rows = home.duckdb.execute(duck.scan(table, files)).fetchall()
                    held[table.name] = Counter(repr(row[: (widths or {}).get(table.name)]) for row in rows)
                except duckdb.Error as error:
                    held[table.name] = Counter([str(error)])
        for name, query in PGEHRES.items():
            frames = query_frames(home, catalog, query, "pgehres")
            held[f"pgehres {name}"] = Counter(tuple(row) for each in frames for row in each.itertuples(index=False))
        for table in SERVED:
            batches = home.serving.scan(table, {}, date(2000, 1, 1), date(2100, 1, 1))
            held[f"served {table.name}"] = Counter(tuple(row.values()) for b in batches for row in b.to_pylist())
    return {name: rows for name, rows in held.items() if rows}
