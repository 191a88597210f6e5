"""The command `forget`."""

import sys

import click


@click.command()
@click.option("--contact-id", "ids", multiple=True, required=True, metavar="ID", help="A donor's id. May be repeated.")
def forget(ids: tuple[str, ...]) -> None:
    """Erase a donor's id everywhere, for good.

    A pseudonym takes its place in the lake and in every store, so counts stay, and no later load brings the id back.
    Names the raw files that still hold it, which are never changed.
    """
    from fr_assets.pipelines.fundraising.privacy.forget import forget_donors

    sys.exit(forget_donors(ids))
