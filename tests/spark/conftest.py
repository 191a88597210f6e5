"""One Spark for all of these tests, since starting and warming it cost more than any of them."""

from importlib.util import find_spec
from shutil import which

import pytest

from tests.servers import unavailable
from tests.site import Site

# For small data. The zone is as far from UTC as can be, and results must not show it.
SPARK_DEFAULTS = """
spark.sql.shuffle.partitions 2
spark.sql.adaptive.enabled false
spark.sql.codegen.wholeStage false
spark.sql.codegen.factoryMode NO_CODEGEN
spark.driver.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Duser.timezone=Pacific/Kiritimati \
    -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote
"""


@pytest.fixture(scope="session")
def pyspark():
    if not find_spec("pyspark") or not which("java"):
        unavailable('Spark needs Java 17 and pip install ".[spark]".')


@pytest.fixture(scope="package")
def spark(pyspark, tmp_path_factory):
    """The engine of a home whose settings ask for Spark."""
    folder = tmp_path_factory.mktemp("spark")
    (folder / "spark-defaults.conf").write_text(SPARK_DEFAULTS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_CONF_DIR", str(folder))
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        with Site(folder / "home", engine="spark", spark_url="local[2]").open() as (home, _):
            yield home.engine
