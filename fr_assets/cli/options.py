"""Options that several commands share."""

from datetime import date, datetime

import click


class Day(click.ParamType[date]):
    name = "day"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> date:
        text = str(value).replace("/", "-")
        try:
            # With fewer digits, 202512 would be the second of January.
            return datetime.strptime(text, "%Y%m%d" if len(text) == 8 and text.isdigit() else "%Y-%m-%d").date()
        except ValueError:
            self.fail(f"{value} is not a day such as 2025-12-02.", param, ctx)


class SubPath(click.ParamType[str]):
    name = "path"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> str:
        from fr_assets.web.sub_path import SUB_PATH

        path = f"/{str(value).strip('/')}".rstrip("/")
        if path and not SUB_PATH.fullmatch(path):
            self.fail(f"{value} is not a path such as /reports, made of letters, digits and -._~", param, ctx)
        return path


root_path = click.option(
    "--root-path", type=SubPath(), default="", help="The reports' sub-path, for a proxy that does not strip it."
)
first_day = click.option("--from", "first", type=Day(), required=True, help="The first UTC day, as YYYY-MM-DD.")
last_day = click.option("--to", "last", type=Day(), required=True, help="The last UTC day, included.")


def check_order(first: date, last: date) -> None:
    if first > last:
        raise click.UsageError(f"--from {first} is after --to {last}.")
