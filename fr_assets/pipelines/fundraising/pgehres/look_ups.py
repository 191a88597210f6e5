"""The tables of projects, languages and countries."""

import pyarrow as pa
import sqlalchemy as sa

from fr_assets.pipelines.fundraising.pgehres import schema
from fr_assets.pipelines.fundraising.pgehres.batch import Batch

CODES = {
    "project": schema.project.c.project,
    "language": schema.language.c.iso_code,
    "country": schema.country.c.iso_code,
}
USERS = (schema.bannerimpressions, schema.landingpageimpression_raw)


def look_up(batch: Batch, rows: str) -> None:
    """Registers `project_ids`, `language_ids` and `country_ids` (code, id) for the codes in the DuckDB table `rows`."""
    for name, column in CODES.items():
        codes = batch.values(f"SELECT DISTINCT {name} FROM {rows} ORDER BY 1")
        stored = batch.connection.execute(sa.select(column, column.table.c.id).where(column.in_(codes)))
        exact_matches = {code: row_id for code, row_id in stored}
        ids = {code: exact_matches.get(code) or _find_or_add(batch, name, code) for code in codes}
        table = pa.table({"code": pa.array(ids, pa.string()), "id": pa.array(ids.values(), pa.int64())})
        batch.cursor.register(f"{name}_ids", table)


def _find_or_add(batch: Batch, name: str, code: str) -> int:
    """Looks up one code at a time, so that the database's collation decides which row matches."""
    column = CODES[name]
    found: int | None = batch.connection.scalar(sa.select(column.table.c.id).where(column == code))
    if found is None:
        found = batch.last_id(column.table.c.id, *(table.c[f"{name}_id"] for table in USERS)) + 1
        values = {"id": found, column.name: code} | ({} if name == "project" else {name: display_name(name, code)})
        batch.connection.execute(column.table.insert().values(values))
    return found


def display_name(kind: str, code: str) -> str:
    from babel import Locale

    english = Locale("en")
    if kind == "country":
        return str(english.territories.get(code, ""))
    language, _, region = code.partition("-")
    return str(english.languages.get(f"{language}_{region.upper()}" if region else language, ""))


def drop_unused(connection: sa.Connection) -> None:
    """Deletes the codes that no row uses, so that the tables match those of a fresh load."""
    for name, column in CODES.items():
        unused = [~sa.exists().where(table.c[f"{name}_id"] == column.table.c.id) for table in USERS]
        connection.execute(column.table.delete().where(*unused))
