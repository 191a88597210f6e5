"""Which parts of a line are taken for an id."""

import pytest

from fr_assets.ingest.mentions import Mentions


@pytest.mark.parametrize(
    ("value", "text", "expected"),
    [
        ("123456", '{"contact_id": 123456, "key": "a_123456-b', '{"contact_id": #, "key": "a_#-b'),
        ("123456", "?u=x%3Fcontact_id%3D123456%26a=%31%32%33456", "?u=x%3Fcontact_id%3D#%26a=#"),
        ("123456", "cid%253D123456%2526 100%123456", "cid%253D#%2526 100%#"),
        ("123456", r'"\u0031\u0032\u00333" "\u003123456" a\t123456\n', r'"\u0031\u0032\u00333" "#" a\t#\n'),
        ("123456", "1234567 0123456 f123456e", None),
        ("a b@é/😀", r"a+b%40%C3%A9%2F%F0%9F%98%80 a b@\u00e9\/\ud83d\ude00", "# #"),
        ("5", "contact_ID=5&n=5 contact_id%3D5", "contact_ID=#&n=5 contact_id%3D#"),
        ("5", r'{\"contact_id\": \"5\"}', r'{\"contact_id\": \"#\"}'),
        ("5", "5,5.00,2025-12-05,contact_id=55,contact_id=5.5,contact_id=5-a", None),
        ("2025", '2025-12-02 00:00;"2025";2025.50;B2025; 2025', '2025-12-02 00:00;"#";2025.50;B2025; #'),
        ("2025", "2025", None),
    ],
)  # fmt: skip
def test_only_what_can_be_told_as_the_id_is_replaced(value, text, expected):
    assert Mentions("contact_id", [len(value)], value.__eq__).replace(text, lambda _: "#") == (expected or text)
