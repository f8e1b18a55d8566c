"""What ordered selection from 50 members saves on the public sets, in cross-validated error."""

import click
import numpy as np

from bagwise.learners.resolve import named_learners
from bagwise.workflows.options import Options
from bagwise.workflows.select import measure_selection
from benchmarks.reference import load_table, public_names

SIZES = [3, 5, 10, 25]


@click.command(help=__doc__)
@click.argument("learners", default="tree,c45,naive-bayes,stump")
def main(learners):
    gains_header = " | ".join(f"Gain at {size}" for size in SIZES)
    print(
        f"| Learner | {gains_header} | Members, selected | Members, random | Fewer / same / more |"
    )
    print("|---" + "|--:" * (len(SIZES) + 3) + "|")
    for name, learner in named_learners(learners).items():
        found = [
            measure_selection(load_table(data), name, learner, Options()) for data in public_names()
        ]
        gains = 100 * np.mean([[each.curve[m - 1].gain for m in SIZES] for each in found], axis=0)
        selected, random = np.array([[each.members, each.random_members] for each in found]).T
        tally = " / ".join(str(np.sum(np.sign(selected - random) == side)) for side in (-1, 0, 1))
        cells = [
            f"`{name}`",
            *(f"{gain:+.2f}" for gain in gains),
            selected.sum(),
            random.sum(),
            tally,
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
