"""Which edits of a SQL file change its fingerprint, and which parameters it is given."""

import duckdb
import pytest

from fr_assets.resources.sql import Sql, parameters_used

QUOTES = ["'{}'", "'it''s{}'", r"E'it\'s{}'", r"e'\\''{}'", "$${}$$", "$q$ $$'{}$q$", '1 AS "{}"', '1 AS "it\'s""{}"']
# Each holds a quote or a comment mark that opens nothing.
BEFORE = [
    "",
    "1, -- it's\n",
    '\n  -- a 5" disk\n',
    "/* it's\n$$ */",
    "/* a /* b /* c */ */ it's */",
    "'--', '/*',",
    r"'\',",
    r"CASE WHEN true THEN '' ELSE'\' END,",
    "1 AS a$b$,",
]
CONTENTS = ["a b", "a  b", "a\tb", "a\nb", "a\u00a0b", "a\n\nb", "a\n-- x\nb", "a\n-- y\nb", "a b ", "a b  "]


@pytest.fixture
def logic(tmp_path):
    def of(text):
        (tmp_path / "a.sql").write_text(text, encoding="utf-8")
        return Sql(tmp_path / "a.sql").logic

    return of


@pytest.mark.parametrize("before", BEFORE)
def test_white_space_and_dashes_count_inside_quotes(logic, before):
    for quote in QUOTES:
        assert len({logic(f"SELECT {before} {quote.format(each)}") for each in CONTENTS}) == len(CONTENTS), quote


@pytest.mark.parametrize("before", BEFORE)
def test_layout_and_comment_lines_do_not_count_outside_quotes(logic, before):
    for quote in QUOTES:
        start = f"SELECT {before} {quote.format('a b')}"
        assert logic(f"{start},\n  -- Why.\n\t2,   {quote.format('')}\n") == logic(f"{start}, 2, {quote.format('')}")


def test_the_text_is_the_one_that_stored_fingerprints_were_made_from(logic):
    text = "-- It's a rule.\nSELECT  'a b' -- isn't  dropped\n  /* nor's\n  -- but this is\n this */ , ' ',\t$day\n"
    assert logic(text) == "SELECT 'a b' -- isn't dropped /* nor's this */ , ' ', $day"


def test_a_parameter_is_found_after_a_literal_whose_last_line_looks_like_a_comment(logic):
    text = "-- Not $spare.\nSELECT 1, -- it's\n'a\n-- b' || $used"
    given = {"used": "c", "spare": 1}
    assert duckdb.execute(text, parameters_used(text, given)).fetchall() == [(1, "a\n-- bc")]
    assert parameters_used(logic(text), given) == {"used": "c"}
