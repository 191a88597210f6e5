"""Searching for given ids where they cannot be replaced: in raw files, and in Parquet files that no run makes again."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import sqlalchemy as sa

from fr_assets.graph.graph import Graph
from fr_assets.ingest.header import HEADER_WITHIN_LINES, SEPARATORS, plain_name, split_line
from fr_assets.ingest.lines import MAX_LINE_BYTES
from fr_assets.ingest.listing import Walk
from fr_assets.ingest.mentions import WORD_LENGTH, Mentions
from fr_assets.ingest.names import source_meant_for
from fr_assets.ingest.pseudonyms import Pseudonyms
from fr_assets.ingest.raw_file import Refused, filename_of, open_raw
from fr_assets.ingest.replacing import free_text_columns
from fr_assets.ingest.source import FILENAME, Source
from fr_assets.resources import duck, ledger_schema
from fr_assets.resources.sql import quote_name
from fr_assets.resources.table import Table

# Unlike a number, a time, a link or a part of JSON.
HEADING = re.compile(r"\s*[^\W\d][^=:{}]*")
FEWEST_HEADINGS = 3


@dataclass(frozen=True)
class Header:
    separator: str
    names: list[str]


@dataclass
class Holders:
    # The ids that each file holds.
    ids: dict[str, set[str]] = field(default_factory=dict)
    # Files with text that equals an id and may be something else, each with the first such line of each id.
    doubtful: dict[str, dict[str, int]] = field(default_factory=dict)
    # The files that could not be searched to their end, each with the cause.
    unsearched: dict[str, str] = field(default_factory=dict)


class IdSearch:
    def __init__(self, pseudonyms: Pseudonyms, ids: Collection[str], progress: Callable[[str], None]) -> None:
        self._pseudonyms, self._home, self._ids, self._progress = pseudonyms, pseudonyms.home, set(ids), progress
        self._mentions = Mentions(pseudonyms.column, set(map(len, ids)), self._ids.__contains__)
        self._labelled = Mentions(pseudonyms.column, set(map(len, ids)), self._ids.__contains__, only_labelled=True)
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
        for table in (ledger_schema.files, ledger_schema.seen_paths):
            paths |= {path for (path,) in home.ledger.select(sa.select(table.c.path)) if Path(path).is_file()}

        def may_have_ids(filename: str) -> bool:
            source, _ = source_meant_for(filename, sources)
            if not source or filename in suspects or (source.identifier and source.identifier.column == column):
                return True
            return any(column in table.column_names for table in source.outputs)

        return self._search(Path(path) for path in sorted(paths) if may_have_ids(filename_of(path)))

    def unmaintained_files(self, graph: Graph, tables: Sequence[Table]) -> Holders:
        """Whatever may be frozen or made from what is, and the folders of tables that nothing declares any more."""
        home, root = self._home, self._home.lake.root
        purged = {table.key for table in tables if home.ledger.purges(table)}
        after_purged = set(graph.with_descendants(purged)) - purged
        files = [
            root / each.path for table in tables if table.key in after_purged for each in home.ledger.pieces(table)
        ]
        declared = {table.name for table in tables}
        undeclared = sa.select(ledger_schema.pieces.c.path).where(ledger_schema.pieces.c.table_name.not_in(declared))
        files += [root / path for (path,) in home.ledger.select(undeclared)]
        return self._search(file for file in sorted(set(files)) if file.exists())

    def _search(self, files: Iterator[Path]) -> Holders:
        holders = Holders()
        for file in files:
            self._progress(f"Searching {file.name}")
            try:
                if file.suffix == ".parquet":
                    for each in self._in_parquet(file):
                        holders.ids.setdefault(str(file), set()).add(each)
                else:
                    self._search_text(file, holders)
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
                if is_own or kind == "VARCHAR":
                    value = f"CAST({quote_name(name)} AS VARCHAR)"
                    query = f"SELECT DISTINCT {value} FROM {duck.read_files([file])} WHERE regexp_matches({value}, $id)"
                    for (text,) in cursor.execute(query, {"id": self._any_spelling.pattern.decode()}).fetchall():
                        yield from _ids_in(text, self._labelled) | (self._ids & {text} if is_own else set())
                        yield from (each for each in _ids_in(text, self._mentions) if len(each) >= WORD_LENGTH)

    def _search_text(self, file: Path, holders: Holders) -> None:
        for number, line, header in self._lines_like_an_id(file):
            held, doubtful = self._in_line(line, header)
            for each in doubtful:
                holders.doubtful.setdefault(str(file), {}).setdefault(each, number)
            for each in held:
                holders.ids.setdefault(str(file), set()).add(each)
            if holders.ids.get(str(file)) == self._ids:
                return

    def _lines_like_an_id(self, file: Path) -> Iterator[tuple[int, str, Header | None]]:
        """Each with its number, and the file's header if it has one."""
        with open_raw(file, is_live=True) as raw:
            number, header = 1, None
            while block := (raw.read() + raw.readline(MAX_LINE_BYTES)).replace(b"\r\n", b"\n").replace(b"\r", b"\n"):
                header = _header(block, self._pseudonyms.column) if number == 1 else header
                position = 0
                while match := self._any_spelling.search(block, position):
                    start, end = block.rfind(b"\n", 0, match.start()) + 1, block.find(b"\n", match.end())
                    number += block.count(b"\n", position, start)
                    position = len(block) if end < 0 else end
                    yield number, block[start:position].decode(errors="replace"), header
                number += block.count(b"\n", position)

    def _in_line(self, line: str, header: Header | None) -> tuple[set[str], set[str]]:
        """The ids that it holds, and those that it may hold. Under a header, other columns' numbers are neither."""
        held, column = _ids_in(line, self._labelled), self._pseudonyms.column
        cells = [cell.strip() for cell in split_line(line, header.separator) or []] if header else []
        if not header or len(cells) != len(header.names):
            return held, _ids_in(line, self._mentions) | self._ids.intersection(cells)
        doubtful: set[str] = set()
        for name, cell in zip(header.names, cells, strict=True):
            if name == column:
                held |= self._ids & {cell}
            if column.partition("_")[0] in name or name in self._pseudonyms.identifier.mentioned_in:
                doubtful |= _ids_in(cell, self._mentions) | (self._ids & {cell})
        return held, doubtful


def _ids_in(text: str, mentions: Mentions) -> set[str]:
    return {each for _, _, each in mentions.find(text)}


def _header(start: bytes, column: str) -> Header | None:
    """Of the first lines, one that names the ids' column, or else the widest that has only headings."""
    found = []
    for line in start.split(b"\n", HEADER_WITHIN_LINES)[:HEADER_WITHIN_LINES]:
        for separator in SEPARATORS:
            cells = split_line(line.decode("utf-8-sig", errors="replace"), separator) or []
            headings = [plain_name(cell) for cell in cells if HEADING.fullmatch(cell)]
            if column in headings or len(headings) == sum(map(bool, cells)) >= FEWEST_HEADINGS:
                found.append(Header(separator, list(map(plain_name, cells))))
    return max(found, key=lambda each: (column in each.names, len(each.names)), default=None)


def _spellings(character: str) -> str:
    """A pattern for the character as it is, in a URL and in JSON."""
    in_url = "".join(f"%(?:25)*{byte:02x}" for byte in character.encode())
    in_json = "".join(rf"\\+u{unit}" for unit in re.findall("....", character.encode("utf-16-be").hex()))
    plain = {" ": "[ +]", "/": r"\\*/", '"': r'\\*"'}.get(character, re.escape(character))
    return f"(?:{plain}|(?i:{in_url}|{in_json}))"
