"""The JavaScript that draws the charts: Vega, Vega-Lite and Vega-Embed, as vl-convert ships them."""

import subprocess
import sys
import threading
from functools import cache

import altair

BUNDLE = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle(None, sys.argv[1]).encode())"
_one_at_a_time = threading.Lock()


def vega_bundle() -> bytes:
    with _one_at_a_time:
        return _bundle()


@cache
def _bundle() -> bytes:
    # In a process of its own, since it holds the interpreter's lock for seconds and no request could be answered.
    version = ".".join(altair.VEGALITE_VERSION.split(".")[:2])
    command = [sys.executable, "-P", "-c", BUNDLE, version]
    return subprocess.run(command, capture_output=True, check=True, start_new_session=True).stdout
