"""Runs the functions named `bench_*` in this package's modules, and prints a Markdown table."""

import importlib
import pkgutil

import click

import benchmarks
from benchmarks.harness import Bench

CASES = {
    name.removeprefix("bench_"): case
    for module in pkgutil.iter_modules(benchmarks.__path__)
    if not module.name.startswith("_")
    for name, case in vars(importlib.import_module(f"benchmarks.{module.name}")).items()
    if name.startswith("bench_")
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--scale", "scales", type=float, multiple=True, default=[1], help="Times the usual size; repeatable.")
@click.option(
    "--peer",
    "peers",
    multiple=True,
    metavar="NAME=COMMAND",
    help="A predecessor to time too. In COMMAND, {folder} is the input and {url} an empty database.",
)
def main(names: tuple[str, ...], scales: tuple[float, ...], peers: tuple[str, ...]) -> None:
    """Times each piece of work beside its baseline. Run nothing else meanwhile."""
    if any(scale > 1 and not scale.is_integer() for scale in map(float, scales)):
        raise click.BadParameter("above 1 it must be a whole number.", param_hint="--scale")
    print("| Work | Time | Peak memory | Baseline | Times as fast |\n|---|---|---|---|---|")
    for name in names or CASES:
        for scale in scales:
            bench = Bench(scale, dict(peer.split("=", 1) for peer in peers))
            with bench.resources:
                CASES[name](bench)


main()
