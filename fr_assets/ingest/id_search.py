"""Searching for given ids where they cannot be replaced: in raw files, and in Parquet files that no run makes again."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import sqlalchemy as sa

from fr_assets.graph.built_in_checks import FROZEN
from fr_assets.ingest.header import HEADER_WITHIN_LINES, likeliest_header, split_line
from fr_assets.ingest.inbox import source_meant_for
from fr_assets.ingest.lines import MAX_LINE_BYTES
from fr_assets.ingest.listing import Walk
from fr_assets.ingest.mentions import WORD_LENGTH, Mentions
from fr_assets.ingest.pseudonyms import Pseudonyms
from fr_assets.ingest.raw_file import Refused, filename_of, open_raw
from fr_assets.ingest.replacing import free_text_columns
from fr_assets.ingest.source import FILENAME, Source
from fr_assets.resources import duck, ledger
from fr_assets.resources.sql import quote_name
from fr_assets.resources.table import Table


@dataclass
class Holders:
    # The ids that each file holds.
    ids: dict[str, set[str]] = field(default_factory=dict)
    # The files that could not be searched to their end, each with the cause.
    unsearched: dict[str, str] = field(default_factory=dict)


class IdSearch:
    def __init__(self, pseudonyms: Pseudonyms, ids: Collection[str], progress: Callable[[str], None]) -> None:
        self._pseudonyms, self._home, self._ids, self._progress = pseudonyms, pseudonyms.home, set(ids), progress
        self._mentions = Mentions(pseudonyms.column, set(map(len, ids)), self._ids.__contains__)
        self._any_spelling = re.compile("|".join("".join(map(_spellings, each)) for each in ids).encode())

    def replaced_in(self, tables: Sequence[Table]) -> dict[str, set[str]]:
        """The ids whose pseudonyms these tables have, by the name of the raw file that the rows came from."""
        found = defaultdict(set)
        by_pseudonym = {self._pseudonyms.of(each): each for each in self._ids}
        for table in tables:
            for pseudonym, filename in self._rows_with(table, by_pseudonym):
                found[filename].add(by_pseudonym[pseudonym])
        return found

    def _rows_with(self, table: Table, wanted: Collection[str]) -> list[tuple[str, str]]:
        pseudonyms, names, lake = self._pseudonyms, table.column_names, self._home.lake
        texts = [name for name in names if name in (pseudonyms.column, *free_text_columns(pseudonyms, names))]
        matches = f"regexp_extract_all(concat({', '.join(map(quote_name, texts))}), $wanted)"
        filename = FILENAME.name if FILENAME.name in names else "''"
        with lake.pinning(), self._home.duckdb.cursor() as cursor:
            with lake.reading():
                files = lake.paths(piece for piece in self._home.ledger.pieces(table) if not piece.damage)
            rows = f"({duck.scan(table, [])} UNION ALL BY NAME FROM {duck.read_files(files, by_name=True)})"
            query = f"SELECT DISTINCT unnest({matches}), {filename} FROM {rows}"
            return cursor.execute(query, {"wanted": "|".join(wanted)}).fetchall() if files else []

    def raw_files(self, sources: Sequence[Source], suspects: Collection[str]) -> Holders:
        """In the inbox, or where they were loaded from.

        The logs of sources without such ids are far too large to read, so of those only the `suspects` are.
        """
        home, column = self._home, self._pseudonyms.column
        paths = {path for path, _ in Walk([home.inbox])}
        for table in (ledger.files, ledger.seen_paths):
            paths |= {path for (path,) in home.ledger.select(sa.select(table.c.path)) if Path(path).is_file()}

        def may_have_ids(filename: str) -> bool:
            source, _ = source_meant_for(filename, sources)
            if not source or filename in suspects or (source.identifier and source.identifier.column == column):
                return True
            return any(column in table.column_names for table in source.outputs)

        return self._search(Path(path) for path in sorted(paths) if may_have_ids(filename_of(path)))

    def unmaintained_files(self, tables: Sequence[Table]) -> Holders:
        """Frozen partitions, and the folders of tables that nothing declares any more."""
        home, root = self._home, self._home.lake.root
        files = [
            root / piece.path
            for table in tables
            for piece in home.ledger.pieces_in(table, {each.partition for each in home.health.findings(table, FROZEN)})
        ]
        declared = {table.name for table in tables}
        undeclared = sa.select(ledger.pieces.c.path).where(ledger.pieces.c.table_name.not_in(declared))
        files += [root / path for (path,) in home.ledger.select(undeclared)]
        return self._search(file for file in sorted(set(files)) if file.exists())

    def _search(self, files: Iterator[Path]) -> Holders:
        holders = Holders()
        for file in files:
            self._progress(f"Searching {file.name}")
            try:
                for each in self._in_parquet(file) if file.suffix == ".parquet" else self._in_text(file):
                    holders.ids.setdefault(str(file), set()).add(each)
                    if holders.ids[str(file)] == self._ids:
                        break
            except Refused as refusal:
                holders.unsearched[str(file)] = str(refusal)
            except duckdb.Error:
                holders.unsearched[str(file)] = "it cannot be read as Parquet"
        return holders

    def _in_parquet(self, file: Path) -> Iterator[str]:
        """A long id counts in any column of text, since a query may have given its column another name."""
        with self._home.duckdb.cursor() as cursor:
            for name, kind, *_ in cursor.execute(f"DESCRIBE FROM {duck.read_files([file])}").fetchall():
                is_own = name.lower() == self._pseudonyms.column
                ids = [each for each in self._ids if is_own or (kind == "VARCHAR" and len(each) >= WORD_LENGTH)]
                value = f"CAST({quote_name(name)} AS VARCHAR)"
                query = f"SELECT DISTINCT {value} FROM {duck.read_files([file])} WHERE list_contains($ids, {value})"
                yield from (each for (each,) in (cursor.execute(query, {"ids": ids}).fetchall() if ids else ()))

    def _in_text(self, file: Path) -> Iterator[str]:
        with open_raw(file) as raw:
            own_cell = None
            while block := raw.read() + raw.readline(MAX_LINE_BYTES):
                own_cell = own_cell or self._reader_of_own_cell(block)
                position = 0
                while match := self._any_spelling.search(block, position):
                    position = block.find(b"\n", match.end()) + 1 or len(block)
                    line = block[block.rfind(b"\n", 0, match.start()) + 1 : position].decode(errors="replace").strip()
                    yield from (each for _, _, each in self._mentions.find(line))
                    yield from self._ids.intersection(own_cell(line))

    def _reader_of_own_cell(self, start: bytes) -> Callable[[str], list[str]]:
        """Under a header that names the ids' column, even the shortest id can be told from other numbers."""
        lines = [line.decode("utf-8-sig", errors="replace") for line in start.splitlines()[:HEADER_WITHIN_LINES]]
        column = self._pseudonyms.column
        with suppress(ValueError, Refused):
            _, separator, cells = likeliest_header(lines, [column], _plain_name)
            at = list(map(_plain_name, cells)).index(column)
            return lambda line: [cell.strip() for cell in (split_line(line, separator) or [])[at : at + 1]]
        return lambda _: []


def _plain_name(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", cell.lower()).strip("_")


def _spellings(character: str) -> str:
    """A pattern for the character as it is, in a URL and in JSON."""
    in_url = "".join(f"%(?:25)*{byte:02x}" for byte in character.encode())
    in_json = "".join(rf"\\+u{unit}" for unit in re.findall("....", character.encode("utf-16-be").hex()))
    plain = {" ": "[ +]", "/": r"\\*/", '"': r'\\*"'}.get(character, re.escape(character))
    return f"(?:{plain}|(?i:{in_url}|{in_json}))"
