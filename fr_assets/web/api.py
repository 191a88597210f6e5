"""The editor metrics API."""

from fastapi import FastAPI

from fr_assets.home import Home


def add_api(app: FastAPI, home: Home) -> None:
    pass
