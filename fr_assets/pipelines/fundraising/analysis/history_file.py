"""The reader of banner history, as JSON lines or as Hive's client `beeline` prints them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa

from fr_assets.ingest.json_lines import JsonLines
from fr_assets.ingest.raw_file import RawFile, Refused, filename_of, is_from_feed
from fr_assets.resources.sql import sql_beside

BEELINE = sql_beside(__file__)("beeline")
DATE_IN_NAME = r"(?<!\d)(?P<stamp>20\d\d[-_.]?[01]\d[-_.]?[0-3]\d)"
BARE_BLOB = re.compile(r'[^{]*\{\s*"+[eilnr]"+\s*:')
FAILED_QUERY = r"^(Error: |FAILED: )"


@dataclass(frozen=True)
class HistoryLines(JsonLines):
    def query(self) -> str:
        return f"WITH raw_lines AS (\n{BEELINE.text}\n) {super().query()}"

    def looks_cut(self, line: str) -> bool:
        if line.startswith("|"):
            return not line.rstrip().endswith("|")
        return super().looks_cut(line)

    def batches(self, raw: RawFile) -> Iterator[pa.RecordBatch]:
        import pyarrow.compute as pc

        undated = not re.search(DATE_IN_NAME, raw.path.name)
        for number, batch in enumerate(super().batches(raw)):
            lines = batch["line"]
            if undated and number == 0:
                first_record = lines.filter(pc.match_substring(lines, '{"'))[:1].to_pylist()
                if any(map(BARE_BLOB.match, [*lines[:2].to_pylist(), *first_record])):
                    raise Refused(
                        "bare blobs have no day of their own; put one in its name: banner_history_2025_12_02.out"
                    )
            errors = batch["line_number"].filter(pc.match_substring_regex(lines, FAILED_QUERY)).to_pylist()
            # In a feed, a wrong record is one rejected line.
            if errors and not is_from_feed(filename_of(str(raw.path))):
                raise Refused(
                    f"on line {errors[0]}, beeline reports an error, so logs may be missing; run the query again, "
                    "or remove that line"
                )
            yield batch
