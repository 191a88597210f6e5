"""What happens when a program that a test needs cannot be had."""

import os
from typing import NoReturn

import pytest


class UnavailableError(Exception):
    """A program is missing and cannot be installed here. The message says how to get it."""


def in_ci() -> bool:
    return os.environ.get("CI", "").lower() in {"true", "1"}


def unavailable(reason: str) -> NoReturn:
    """Skip the test on a laptop, and fail it in CI, where a skip would go unnoticed."""
    if in_ci():
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason, allow_module_level=True)
