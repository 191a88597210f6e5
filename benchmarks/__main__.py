"""Runs the functions named `bench_*` in this package's modules, and prints a Markdown table."""

import importlib
import pkgutil
import sys
import traceback

import click

import benchmarks
from benchmarks.harness import Bench
from benchmarks.homes import KEPT_HOMES

CASES = {
    name.removeprefix("bench_"): case
    for module in pkgutil.iter_modules(benchmarks.__path__)
    if not module.name.startswith("_")
    for name, case in vars(importlib.import_module(f"benchmarks.{module.name}")).items()
    if name.startswith("bench_")
}
# The main work of each pipeline, which is also timed at ten times its usual size.
GROWING = ("banner", "landing", "editor_views", "traffic", "backtrack")
# Each needs many gigabytes of disk, and ten minutes or more.
ONLY_BY_NAME = {"editor_views_of_a_billion", "kafka", "slow_stores"}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--scale", "scales", type=float, multiple=True, help="Times the usual size; repeatable.")
@click.option(
    "--peer",
    "peers",
    multiple=True,
    metavar="NAME=COMMAND",
    help="A predecessor to time too. In COMMAND, {folder} is the input and {url} an empty database.",
)
def main(names: tuple[str, ...], scales: tuple[float, ...], peers: tuple[str, ...]) -> None:
    """Times each piece of work beside its baseline. Run nothing else meanwhile.

    Without --scale, all work runs at its usual size, and each pipeline's main work also at ten times it.
    """
    if any(scale > 1 and not scale.is_integer() for scale in scales):
        raise click.BadParameter("above 1 it must be a whole number.", param_hint="--scale")
    print("| Work | Time | Peak memory | Baseline | Times as fast |\n|---|---|---|---|---|")
    click.get_current_context().with_resource(KEPT_HOMES)
    failed = False
    for name in names or sorted(
        (name for name in CASES if name not in ONLY_BY_NAME), key=lambda name: name not in GROWING
    ):
        for scale in scales or ((1, 10) if name in GROWING else (1,)):
            bench = Bench(scale, dict(peer.split("=", 1) for peer in peers))
            try:
                with bench.resources:
                    CASES[name](bench)
            except Exception:
                # One failure should not cost the hour of figures that follow.
                traceback.print_exc()
                failed = True
    sys.exit(failed)


main()
