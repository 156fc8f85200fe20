"""Run textop beside its peers: `python -m benchmarks DATA [SUITE ...]` prints Markdown tables."""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

from benchmarks import suites
from benchmarks.harness import Row, Tables


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help=Tables.__doc__)
    parser.add_argument("suites", nargs="*", metavar="suite", help=f"of {known}; by default all")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(known):
        parser.error(f"no suite {unknown.pop()}")
    for name in arguments.suites or known:
        print(f"\n## {name}\n")
        for row in (Row("work", "textop", "peer", "peer's figure", "ratio"), ["---"] * 5):
            print(f"| {' | '.join(row)} |")
        for row in import_module(f"benchmarks.suites.{name}").run(Tables(arguments.data.resolve())):
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
