import random
from datetime import datetime

import pytest

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.time_macros import expand

SUNDAY = datetime(2018, 7, 1, 15, 13, 23, 234_000)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@[{yyyyMMdd}]", "20180701"),
        ("@[{yyyy-MM-dd}-{1day}]", "2018-06-30"),
        ("@[{yyyyMMddHH}+{2hour}]", "2018070117"),
        ("@[{yyyyMMddHHmm00}-{10minute}]", "20180701150300"),
        ("@[{yyyy-MM-dd HH:mm:ss.SSS}]", "2018-07-01 15:13:23.234"),
        ("@[{yyyy-MM-dd'T'HH 'o''clock'}]", "2018-07-01T15 o'clock"),
        ("@[{yy/M/d h a EEE MMMMM u D S Z}]", "18/7/1 3 PM Sun July 7 182 234 +0000"),
        ("@[{yyyy年MM月} + {2 Weeks}]", "2018年07月"),
        ("@[{MMdd}+{-1week}] to @[{MMdd}+{1month}-{1day}]", "0624 to 0731"),
        ("regexp_like(mail, '@[a-z]{2}')", "regexp_like(mail, '@[a-z]{2}')"),
    ],
)
def test_macros_give_what_java_would(text, expected):
    assert expand(text, SUNDAY) == expected


def test_the_ends_of_months_and_years():
    assert expand("@[{yyyyMMdd}-{1month}] @[{yyyyMMdd}+{11month}]", datetime(2024, 3, 31)) == "20240229 20250228"
    assert expand("@[{YYYY ww yyyy}]", datetime(2018, 12, 30)) == "2019 01 2018"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("@[{yyyyMMdd}", "malformed"),
        ("@[yyyyMMdd]", "malformed"),
        ("@[{}]", "malformed"),
        ("@[{yyyy}-{1year}]", "malformed"),
        ("@[{yyyy}-{nday}]", "malformed"),
        ("@[{yyyy-MM-ddTHH}]", "unknown pattern letter T"),
        ("@[{yyyy'}]", "quote"),
        ("@[{yyyy}+{999999999month}]", "outside the years"),
    ],
)
def test_a_malformed_macro_is_quoted_with_the_cause(text, cause):
    with pytest.raises(TaskError, match=cause) as error:
        expand(text, SUNDAY)
    assert text in str(error.value)


def test_any_text_is_expanded_or_refused():
    rng = random.Random(6)
    letters = [*"yYMLwWdDFEuaHkKhmsSzZXGQ' -0é\n", "''", "yyyy", "E" * 9, "d" * 150]
    debris = [*"@[]{}+- '", "@[{", "}]", "day", "9" * 9, "\0"]
    outcomes = set()
    for _ in range(5000):
        offset = f"{rng.choice('+-')}{{{rng.choice([0, 3, 24_228, 737_000, 10**9 - 1])}{rng.choice(['day', 'month'])}}}"
        pieces = ["@[{", *rng.choices(letters, k=rng.randrange(6)), "}", offset * rng.randrange(3), "]"]
        for _ in range(rng.randrange(3)):
            pieces.insert(rng.randrange(len(pieces)), rng.choice(debris))
        try:
            outcomes.add(type(expand("".join(pieces), SUNDAY)))
        except TaskError:
            outcomes.add(TaskError)
    assert outcomes == {str, TaskError}


@pytest.mark.parametrize("text", ["@[{" * 80_000, "@[{y}" + " " * 250_000, "@[{y}" + "+{1day}" * 30_000], ids=len)
def test_a_huge_unfinished_macro_is_refused(text):
    with pytest.raises(TaskError, match="malformed"):
        expand(text, SUNDAY)
