"""The tables of pgehres. Their names and columns are those that analysts' queries have always used."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql, sqlite

from fr_assets.resources.database import CHARSET, COLLATION
from fr_assets.resources.formats import Format
from fr_assets.resources.table import Column, Grain, Table

# MySQL commits each change of a table by itself, so a migration looks at what is there before each.
FORMAT: Format[sa.Connection] = Format()

metadata = sa.MetaData()

# SQLite auto-increments only a column whose type is exactly INTEGER.
ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
# DATETIME, unlike TIMESTAMP, reads the same in every session's time zone.
# Uses MySQL's own type, since importing Dagster gives every generic DateTime six decimals.
TIME = mysql.DATETIME().with_variant(sqlite.DATETIME(truncate_microseconds=True), "sqlite")


def exact_text(width: int) -> sa.types.TypeEngine[str]:
    return sa.String(width).with_variant(mysql.VARCHAR(width, collation="utf8mb4_bin"), "mysql")


def _table(name: str, description: str, *items: sa.schema.SchemaItem) -> sa.Table:
    row_id = sa.Column("id", ID, primary_key=True, doc="The row's number.")
    options: dict[str, Any] = {"mysql_engine": "InnoDB", "mysql_charset": CHARSET, "mysql_collate": COLLATION}
    return sa.Table(name, metadata, row_id, *items, info={"description": description}, **options)


def _column(name: str, kind: Any, description: str, index: bool = False, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, doc=description, index=index, **{"nullable": False, **options})


def _look_up_ids() -> list[sa.Column[int]]:
    names = ("project", "language", "country")
    return [_column(f"{name}_id", sa.Integer, f"The row of `{name}`.", index=True) for name in names]


files = _table(
    "files",
    "One row for each loaded log file. It commits together with the file's rows in the other tables.",
    _column("filename", sa.String(128), "The name without its compression suffix.", unique=True),
    _column("impressiontype", sa.String(15), "`banner`, `landingpage`, or `access` for an own site's log."),
    _column("timestamp", TIME, "The time in the name.", index=True),
    _column("directory", sa.String(256), "Where the file was when it was loaded."),
    _column("sample_rate", sa.Integer, "The number in the name, if any.", nullable=True),
    _column("status", sa.Enum("processing", "consumed"), "`consumed`: a file is never seen half loaded."),
    _column("consumed_events", sa.BigInteger, "Lines that count.", nullable=True),
    _column("ignored_events", sa.BigInteger, "Valid lines that do not count, such as bots'.", nullable=True),
    _column("invalid_events", sa.BigInteger, "Lines in `rejected_lines`.", nullable=True),
)

project = _table(
    "project",
    "The wikis that impressions refer to.",
    _column("project", sa.String(128), "A database name such as `enwiki`, or `other_project`.", unique=True),
)

language = _table(
    "language",
    "The languages that impressions refer to.",
    _column("iso_code", sa.String(24), "MediaWiki's code in lower case, or `other`.", unique=True),
    _column("language", sa.String(128), "Its name in English, if known.", server_default=""),
)

country = _table(
    "country",
    "The countries that impressions refer to.",
    _column("iso_code", sa.String(8), "Two capital letters; `XX` if unknown.", unique=True),
    _column("country", sa.String(128), "Its name in English, if known.", server_default=""),
)

bannerimpressions = _table(
    "bannerimpressions",
    "How often each banner was shown, by minute, campaign, project, language and country.",
    _column("timestamp", TIME, "The minute, in UTC."),
    _column("banner", sa.String(255), "The banner.", index=True),
    _column("campaign", sa.String(255), "Its campaign.", index=True),
    *_look_up_ids(),
    _column("count", sa.BigInteger, "Impressions, scaled up by the sample rate."),
    # Also the index on time.
    sa.UniqueConstraint("timestamp", "banner", "campaign", "project_id", "language_id", "country_id", name="cell"),
)

files_and_bannerimpressions = _table(
    "files_and_bannerimpressions",
    "Each file's share of each cell of `bannerimpressions`, by which the file can be taken out again.",
    _column("file_id", ID, "The row of `files`."),
    _column("banner_imp_cell_id", ID, "The row of `bannerimpressions`.", index=True),
    _column("count", sa.BigInteger, "What the file adds to the cell."),
    sa.UniqueConstraint("file_id", "banner_imp_cell_id", name="share"),
)

landingpageimpression_raw = _table(
    "landingpageimpression_raw",
    "One row for each view of a landing page.",
    _column("timestamp", TIME, "When, in UTC.", index=True),
    _column("utm_source", sa.String(255), "The banner or e-mail that led here.", index=True),
    _column("utm_campaign", sa.String(255), "Its campaign.", index=True),
    _column("utm_medium", sa.String(255), "`sitenotice` for banners, `email` for e-mails.", index=True),
    _column("utm_key", sa.String(128), "Further tracking values.", index=True),
    _column("landingpage", sa.String(255), "The page, or its five template parts joined by `~`.", index=True),
    *_look_up_ids(),
    _column("file_id", ID, "The row of `files`.", index=True),
    _column("squid_id", sa.Integer, "Unused: always NULL.", nullable=True),
    _column("squid_sequence", sa.BigInteger, "Unused: always NULL.", nullable=True),
    _column("processed", sa.SmallInteger, "Unused: always 0.", server_default="0"),
)

donatewiki_unique = _table(
    "donatewiki_unique",
    "Each donor's earliest click in each e-mail. The view `donatewiki_counts` counts them by link.",
    _column("timestamp", TIME, "When, in UTC.", index=True),
    _column("utm_source", sa.String(255), "The e-mail."),
    _column("utm_campaign", sa.String(255), "Its campaign.", index=True),
    _column("contact_id", exact_text(255), "The donor."),
    _column("link_id", sa.String(128), "The link."),
    _column("file_id", ID, "The row of `files`.", index=True),
    sa.UniqueConstraint("utm_source", "contact_id", name="click"),
    # SQLite compares sources through a function, which cannot use the key above.
    sa.Index("ix_donatewiki_unique_contact_id", "contact_id", info={"only_on": "sqlite"}),
)

# Kept in the database itself, so that a new, emptied or restored database shows which files it lacks.
published_files = _table(
    "fr_assets_files",
    "The files that fr-assets wrote. Any other row of `files` is a predecessor's, and is never touched.",
    _column("file_id", ID, "The row of `files`.", unique=True),
    _column("filename", exact_text(128), "Its name, in case the row was deleted and its number used again."),
    _column("fingerprint", sa.String(32), "Of the file's events and the rules under which they were written."),
)

meta = _table(
    "fr_assets_meta",
    "Facts about the database: its `format_version`, and `adopted_from` if a predecessor made it.",
    _column("name", sa.String(64), "The fact.", unique=True),
    _column("value", sa.String(255), "Its value."),
)

VIEWS = {
    "squidlog": "SELECT id, filename, impressiontype, timestamp FROM files",
    "donatewiki_counts": "SELECT utm_source, utm_campaign, link_id, COUNT(*) AS count FROM donatewiki_unique "
    "GROUP BY utm_source, utm_campaign, link_id",
}


def _asset(table: sa.Table, grain: Grain) -> Table:
    columns = tuple(Column(c.name, str(c.type).partition(" ")[0], c.doc or "") for c in table.columns)
    return Table(table.name, f"In MySQL. {table.info['description']}", columns, grain, store="pgehres")


DAILY = (bannerimpressions, landingpageimpression_raw, donatewiki_unique)
ASSETS = {
    table: _asset(table, Grain.DAY if table in DAILY else Grain.WHOLE)
    for table in (files, project, language, country, *DAILY, files_and_bannerimpressions)
}
