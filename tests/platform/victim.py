"""A run that kills itself at a given moment, or lists the moments: `python -m tests.platform.victim [MOMENT]`.

A moment is the n-th call made from one line of the code that writes.
"""

import json
import os
import signal
import sys
import threading
from collections import Counter

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.refresh import refresh
from fr_assets.graph.step import Run
from fr_assets.home import Home
from fr_assets.ingest import step as ingest
from tests.platform.busy import follow_the_test

WRITERS = (
    "resources/lake.py",
    "resources/change.py",
    "resources/repacking.py",
    "ingest/growth.py",
    "resources/database.py",
    "ingest/parse.py",
    "ingest/parse_job.py",
    "ingest/step.py",
    "graph/derived.py",
    "graph/merging.py",
)
PUBLISHERS = (
    "pgehres/publish.py",
    "pgehres/writer.py",
    "pgehres/banners.py",
    "pgehres/landings.py",
    "graph/publisher.py",
    "connectors/cassandra.py",
    "serving/store.py",
)


def main(fatal=None):
    calls = Counter()
    follow_the_test()
    # About two of the tests' files, so that publishing goes on while others are read.
    ingest.BATCH_TEXT_BYTES = 3000

    def watch(frame, event, _):
        caller = frame.f_back if event == "call" else frame if event == "c_call" else None
        if caller and caller.f_code.co_filename.endswith(WRITERS + PUBLISHERS):
            line = f"{'/'.join(caller.f_code.co_filename.split('/')[-2:])}:{caller.f_lineno}"
            calls[line] += 1
            if f"{line} {calls[line]}" == fatal:
                os.kill(os.getpid(), signal.SIGKILL)

    with Home() as home, home.lake.writing():
        catalog = Catalog(home.settings, home.folder)
        threading.setprofile(watch)
        sys.setprofile(watch)
        refresh(catalog, Run(home), on_bug=print)
        sys.setprofile(None)
    print(json.dumps(calls))


if __name__ == "__main__":
    main(*sys.argv[1:])
