"""Chooses between RE2 and Python for a regular expression, and writes the SQL."""

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.functions.patterns import Differs, Pattern, read_pattern
from fr_assets.pipelines.backtrack.trino.functions.regexp_rows import parts_of
from fr_assets.pipelines.backtrack.trino.functions.strings import UnsupportedError
from fr_assets.pipelines.backtrack.trino.types import VARCHAR, array_of
from fr_assets.pipelines.backtrack.trino.values import Lambda, Value, literal

WHOLE_MATCH, NOTHING = literal(0), literal("")
# RE2 writes a group in a replacement with one digit.
MAX_GROUP_IN_RE2 = 9
TESTS_OF_TEXT = {
    Differs.WITH_FINAL_NEWLINE: "ends_with({0}, chr(10))",
    Differs.BEYOND_ASCII: "strlen({0}) > length({0})",
}


def _for_re2(pattern: Value, group: Value = WHOLE_MATCH) -> Pattern | None:
    """None leaves the call to Python, which also raises Trino's errors, at a time when TRY can catch them."""
    if not isinstance(pattern.constant, str):
        return None
    try:
        read = read_pattern(pattern.constant)
    except UnsupportedError as error:
        raise TaskError(str(error)) from None
    except ValueError:
        return None
    has_group = group.constant in range(min(read.python.groups, MAX_GROUP_IN_RE2) + 1)
    return read if has_group and Differs.ALWAYS not in read.differs else None


def _for_all_matches(pattern: Value, group: Value = WHOLE_MATCH) -> Pattern | None:
    """RE2 goes on from an empty match in another way."""
    read = _for_re2(pattern, group)
    return read if read and not read.can_be_empty[0] else None


def _quick_or_python(
    calls: Calls, name: str, read: Pattern | None, quick: str | None, text: Value, *others: Value
) -> str:
    """The quick SQL if there is one, but Python for the rows on which RE2 would differ."""
    tests = [test.format(text) for case, test in TESTS_OF_TEXT.items() if read and case in read.differs]
    if quick and not tests:
        return quick
    slow = calls(f"{name} in Python", text, *others)
    return f"CASE WHEN {' OR '.join(tests)} THEN {slow} ELSE {quick} END" if quick else slow.sql


def like(calls: Calls, text: Value, pattern: Value) -> str:
    read = _for_re2(pattern)
    quick = f"regexp_matches({text}, {literal(read.re2)})" if read else None
    return _quick_or_python(calls, "regexp_like", read, quick, text, pattern)


def extract(calls: Calls, text: Value, pattern: Value, group: Value = WHOLE_MATCH) -> str:
    quick = None
    if read := _for_re2(pattern, group):
        arguments = f"{text}, {literal(read.re2)}, {group.constant}"
        # DuckDB's regexp_extract does not tell an empty group from none.
        ambiguous = read.can_be_empty[int(str(group.constant))]
        quick = f"regexp_extract_all({arguments})[1]" if ambiguous else f"nullif(regexp_extract({arguments}), '')"
    return _quick_or_python(calls, "regexp_extract", read, quick, text, pattern, group)


def extract_all(calls: Calls, text: Value, pattern: Value, group: Value = WHOLE_MATCH) -> str:
    read = _for_all_matches(pattern, group)
    quick = f"regexp_extract_all({text}, {literal(read.re2)}, {group.constant})" if read else None
    return _quick_or_python(calls, "regexp_extract_all", read, quick, text, pattern, group)


def count(calls: Calls, text: Value, pattern: Value) -> str:
    return f"len({extract_all(calls, text, pattern)})"


def split(calls: Calls, text: Value, pattern: Value) -> str:
    read = _for_all_matches(pattern)
    # DuckDB searches each remainder as if the text began there.
    quick = f"regexp_split_to_array({text}, {literal(read.re2)})" if read and not read.has_anchor else None
    return _quick_or_python(calls, "regexp_split", read, quick, text, pattern)


def replace(calls: Calls, text: Value, pattern: Value, replacement: Value = NOTHING) -> str:
    read = _for_re2(pattern)
    written = read and _replacement_for_re2(read, str(pattern.constant), replacement)
    quick = f"regexp_replace({text}, {literal(read.re2)}, {written}, 'g')" if read and written else None
    return _quick_or_python(calls, "regexp_replace", read, quick, text, pattern, replacement)


def _replacement_for_re2(read: Pattern, pattern: str, replacement: Value) -> Value | None:
    if not isinstance(replacement.constant, str):
        return None
    try:
        parts = parts_of(replacement.constant, pattern)
    except ValueError:
        return None
    # RE2 skips an empty match just after another, which shows only if that is replaced by some text.
    if any(part > MAX_GROUP_IN_RE2 if isinstance(part, int) else part and read.can_be_empty[0] for part in parts):
        return None
    return literal("".join(rf"\{part}" if isinstance(part, int) else part.replace("\\", r"\\") for part in parts))


def replace_by_lambda(calls: Calls, text: Value, pattern: Value, replacement: Lambda) -> str:
    matches = calls("groups of each match", text, pattern)
    replaced = calls.transformed(matches, lambda groups: Value(replacement(groups), VARCHAR))
    between = Value(split(calls, text, pattern), array_of(VARCHAR))
    with calls.nested() as name:
        pairs = (
            f"list_transform(list_zip({between}, list_append({replaced}, '')), lambda {name}: {name}[1] || {name}[2])"
        )
        return f"list_reduce({pairs}, lambda {name}_done, {name}: {name}_done || {name})"
