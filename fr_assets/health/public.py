"""Problems as the web server shows them, since its readers are not only the operator."""

import re

from fr_assets.health.problem import Problem
from fr_assets.home import Home

SERVER = re.compile(r"\b(MySQL|Cassandra) at \S+?/\w+( \(.*\)(?=: ))?")
# What these servers or their clients say may have addresses anywhere.
QUOTING_SERVER = re.compile(r"\b(Kafka|Druid|Iceberg) says: .*", re.DOTALL)


def public_message(home: Home, problem: Problem) -> str:
    if problem.private:
        return "A check of a private table has failed: `fr-assets status` says more."
    return without_places(home, problem.message)


def without_places(home: Home, text: str) -> str:
    """Without the home's folder, and without a server's address, which a driver's words may repeat."""
    for folder in (home.inbox, home.folder):
        text = text.replace(f"{folder}/", "")
    return QUOTING_SERVER.sub(r"`fr-assets status` has the cause.", SERVER.sub(r"\1", text))
