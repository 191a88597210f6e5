"""Banners' attributes, from files that people save by hand."""

import pytest

from tests.events import banner, banner_file

CLEAN = [("b1", "button_colour", "blue"), ("b1", "length", "long, very"), ("b2", "button_colour", "red")]
SAVED = {
    "plain": b'banner,button_colour,length\nB1,blue,"long, very"\nB2,red,\n',
    "a title, semicolons and empty rows": (
        b"\xef\xbb\xbfOur banners;;\r\n\r\nLength;Banner name;Button Colour\r\n;;\r\nlong, very; B1 ;blue\r\n;B2;red"
    ),
    "tabs, a short row and a repeated header": (
        b"banner\tbutton-colour\tlength\t\nB1\tblue\tlong, very\t\nbanner\tbutton-colour\tlength\t\nB2\tred\nB3\n"
    ),
    "totals": b'length,banner,button_colour\n"long, very",B1,blue\n,B2,red\n1,Total,2\nGrand total:,,2\n',
    "a line break in a cell, and old line ends": b'banner,button colour,length\rB1,blue,"long,\nvery"\rB2,red,\r',
}


def attributes(site):
    return site.rows("SELECT banner_key, attribute, value FROM banner_attributes ORDER BY ALL")


def load(site, **request):
    return site.run(selection=frozenset({"banner_attribute_rows", "banner_attributes", "rejected_lines"}), **request)


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_same_rows(site, way):
    site.put("Banners 2025.csv", SAVED[way])
    load(site)
    assert attributes(site) == CLEAN
    assert site.rows("FROM rejected_lines") == []


def test_a_bad_file_is_refused_and_a_bad_row_rejected_with_the_cause(site):
    refused = {
        b"name,colour\nB1,blue\n": "a column named banner",
        b"banner,Colour,colour\nB1,a,b\n": "colour twice",
        b"banner\nB1\n": "1 to 99 attributes",
        b'banner,colour\nB1,"blue\nB2,red\n': "line 2 has a stray quote",
    }
    for number, content in enumerate(refused):
        site.put(f"banners-{number}.csv", content)
    site.put("banners.csv", b"banner,colour\nB1,light, blue\n,red\nB 3,red\nB4,gr\xfcn\nB5,red\n")
    load(site)
    messages = site.problems("no_file_refused")
    assert all(cause in messages[f"banners-{number}.csv"] for number, cause in enumerate(refused.values()))
    reasons = [
        reason.split(";")[0] for (reason,) in site.rows("SELECT reason FROM rejected_lines ORDER BY line_number")
    ]
    assert reasons == ["a value has no heading", "banner is missing", "banner does not match its pattern", "not UTF-8"]
    assert attributes(site) == [("b5", "colour", "red")]


def test_the_last_file_wins_cell_by_cell_and_no_day_is_made_again(site):
    site.put(banner_file(), [banner()])
    site.put("banners-2.csv", ["banner,colour,length", "b1,Red,", "B3,red,"])
    site.run()
    days = {path: path.stat().st_mtime_ns for path in site.folder.glob("lake/*/day=*/*.parquet")}
    site.put("banners.csv", ["banner,colour,length", "B1,blue,long"])
    site.run()
    assert attributes(site) == [("b1", "colour", "Red"), ("b1", "length", "long"), ("b3", "colour", "Red")]
    site.run(retract=("banners-2.csv",))
    assert attributes(site) == [("b1", "colour", "blue"), ("b1", "length", "long")]
    assert days
    assert days == {path: path.stat().st_mtime_ns for path in days}


def test_two_values_in_one_file_are_a_problem_until_it_is_mended(site):
    site.put("banners.csv", ["banner,colour", "B1,blue", "b1,red"])
    load(site)
    (message,) = site.problems("one_value_a_banner").values()
    assert "banners.csv gives B1 more than one colour, on lines 2 and 3" in message
    assert attributes(site) == [("b1", "colour", "red")]
    site.put("banners.csv", ["banner,colour", "B1,blue", "b1,Blue"])
    load(site)
    assert site.problems("one_value_a_banner") == {}
