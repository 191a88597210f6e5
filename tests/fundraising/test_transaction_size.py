"""Servers that limit the size of a transaction."""

import pyarrow as pa
import pytest
import sqlalchemy as sa

from fr_assets.resources.database import GROUP_LIMIT, Database, TransactionTooLargeError
from fr_assets.resources.errors import StoreError
from tests.servers.fixtures import available
from tests.servers.mysql import GroupReplication

pytestmark = pytest.mark.xdist_group("group replication")

TEXTS = sa.Table("texts", sa.MetaData(), sa.Column("id", sa.Integer, primary_key=True), sa.Column("text", sa.Text))
LIMIT = 102_400


@pytest.fixture(scope="module")
def group():
    with available(GroupReplication()) as server:
        yield server


@pytest.fixture
def limit(group):
    """Sets a server variable for the length of the test."""
    yield lambda variable, value: group.execute(f"SET GLOBAL {variable} = {value}")
    group.execute(f"SET GLOBAL {GROUP_LIMIT} = DEFAULT, GLOBAL max_binlog_cache_size = DEFAULT")


@pytest.fixture
def pgehres(group, tmp_path):
    pgehres = Database(group.new_database(), tmp_path, tmp_path)
    with pgehres.writing() as connection:
        TEXTS.create(connection)
    return pgehres


def write(pgehres, connection, rows, width=1000):
    with pgehres.transaction(connection, "the rows of a.log"):
        pgehres.insert(connection, TEXTS, pa.table({"text": ["x" * width] * rows}))


# Group Replication refuses at the commit, or at once if the rows' keys alone exceed its limit.
@pytest.mark.parametrize(
    ("variable", "rows", "width"),
    [(GROUP_LIMIT, 200, 1000), (GROUP_LIMIT, 15_000, 1), ("max_binlog_cache_size", 200, 1000)],
)
def test_a_refusal_names_the_variable_and_a_smaller_transaction_can_follow(pgehres, limit, variable, rows, width):
    limit(variable, LIMIT)
    with pgehres.writing() as connection:
        with pytest.raises(TransactionTooLargeError, match=rf"a\.log .* server's {variable}, which is 102,400 bytes"):
            write(pgehres, connection, rows, width)
        with pytest.raises(StoreError, match="still writing"), pgehres.writing(0):
            pass
        write(pgehres, connection, 50)
    with pgehres.connect() as connection:
        assert connection.scalar(sa.select(sa.func.count()).select_from(TEXTS)) == 50


@pytest.mark.parametrize(("size", "items"), [(LIMIT, 102), (10, 1), (10**9, 500), (0, 500)])
def test_transactions_are_planned_within_the_limit(pgehres, limit, size, items):
    limit(GROUP_LIMIT, size)
    with pgehres.connect() as connection:
        assert pgehres.items_per_transaction(connection, 500, bytes_each=1000) == items


def test_other_databases_take_transactions_of_any_size(pgehres_url, tmp_path):
    pgehres = Database(pgehres_url, tmp_path / "pgehres.sqlite", tmp_path)
    with pgehres.writing() as connection:
        assert pgehres.items_per_transaction(connection, 500, bytes_each=10**9) == 500
        TEXTS.create(connection)
        write(pgehres, connection, 200)
    with pgehres.connect() as connection:
        assert connection.scalar(sa.select(sa.func.count()).select_from(TEXTS)) == 200
