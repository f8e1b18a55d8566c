"""The tables of docs/fit-a-chip.md and docs/shrink-a-forest.md.

Results are cached. The peers' cache holds while their code does. Ours is keyed by a hash of
the package's source.
"""

import click

from benchmarks.flash import advice, compact, errors, promise, shrinking


@click.group(help=__doc__)
def main():
    pass


for module in (errors, promise, compact, shrinking, advice):
    main.add_command(module.command)

if __name__ == "__main__":
    main()
