"""Settings that name a file or folder on this machine."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

# One slash is enough: Hadoop writes `hdfs:/logs`, and `Path` makes `s3:/bucket` of `s3://bucket`.
_URL = re.compile(r"\s*[A-Za-z][\w+.:-]*:/")


def _refuse_url(value: object) -> object:
    if isinstance(value, str | Path) and _URL.match(str(value)):
        # The value is not repeated, since it may hold a password.
        raise ValueError("it must be a local path, not a URL: sync or mount it to a local folder, and give that path")
    return value


LocalPath = Annotated[Path, BeforeValidator(_refuse_url)]
