"""The JavaScript that draws the charts: Vega, Vega-Lite and Vega-Embed, as vl-convert ships them."""

import subprocess
import sys
import threading
from functools import cache

import altair

BUNDLE = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle(None, sys.argv[1]).encode())"
_bundle_lock = threading.Lock()


def vega_bundle() -> bytes:
    with _bundle_lock:
        return _bundle()


@cache
def _bundle() -> bytes:
    # In a subprocess, since bundling holds the GIL for seconds and would block every request.
    version = ".".join(altair.VEGALITE_VERSION.split(".")[:2])
    command = [sys.executable, "-P", "-c", BUNDLE, version]
    return subprocess.run(command, capture_output=True, check=True, start_new_session=True).stdout
