"""`bagwise fit`: train a chosen learner on all rows and save the model."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import click

from bagwise.cli.advice_options import effort_option
from bagwise.cli.data import data_options, load_table
from bagwise.cli.options import (
    combine_option,
    echo_json,
    jobs_option,
    json_option,
    metric_option,
    scheme_option,
    seed_option,
)
from bagwise.cli.progress import showing_progress
from bagwise.errors import warn
from bagwise.files import check_outputs


def _size(ctx: click.Context, param: click.Parameter, text: str) -> int | Literal["auto"]:
    if text.casefold() == "auto":
        return "auto"
    if not text.isdecimal() or int(text) < 1:
        raise click.BadParameter(f"{text!r} is neither a whole number of at least 1 nor 'auto'.")
    return int(text)


@click.command("fit")
@click.argument("source", metavar="DATA")
@click.option(
    "--learner",
    default="tree",
    show_default=True,
    metavar="NAME",
    help="Such as c45, naive-bayes or mlp.",
)
@click.option(
    "--members",
    default="auto",
    show_default=True,
    metavar="N|auto",
    callback=_size,
    help="1 is the single model, trained on all rows.",
)
@click.option(
    "--within",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.005,
    show_default=True,
    help="How near the best attainable score 'auto' must come.",
)
@click.option(
    "--select",
    type=click.IntRange(min=1),
    metavar="N",
    help="Keep only the N members that do best together, judged out of bag.",
)
@click.option("-o", "--output", required=True, metavar="MODEL", help="The file to write.")
@scheme_option
@combine_option
@metric_option
@effort_option
@data_options
@seed_option
@jobs_option
@json_option
def command(
    source: str,
    learner: str,
    members: int | Literal["auto"],
    within: float,
    select: int | None,
    output: str,
    scheme: str,
    combine: str,
    metric: str,
    effort: str,
    seed: int,
    jobs: int,
    as_json: bool,
    **data: Any,
) -> None:
    """Train a learner on all of DATA and save the model.

    'auto' finds the size out of bag for the error rate, and for another --metric as `bagwise size`
    does, with the same --effort. With balanced-error, the model also favours rare classes when it
    picks a label.
    """
    from bagwise.advice.leaks import find_leaks
    from bagwise.advice.options import AdviceOptions
    from bagwise.advice.workflow import find_size
    from bagwise.analysis.metrics import decision_weights
    from bagwise.ensemble.grow import fit_ensemble
    from bagwise.ensemble.schemes import make_recipe, single_recipe
    from bagwise.learners.resolve import as_learner, learner_name
    from bagwise.model_file.file import check_savable, write_model
    from bagwise.report.model.text import fit_text
    from bagwise.table.limits import check_learnable

    chosen = as_learner(learner)
    check_savable(chosen)
    check_outputs([output], [source])
    table = load_table(source, **data)
    check_learnable(table)
    recipe = make_recipe(chosen, table.schema, scheme, combine)
    with showing_progress() as progress:
        if members == "auto" and metric != "error":  # The out-of-bag curve is of the error rate.
            asked = AdviceOptions(
                metric=metric,
                within=within,
                scheme=scheme,
                combine=combine,
                effort=effort,
                seed=seed,
            )
            members = find_size(table, learner, asked, n_jobs=jobs, progress=progress).members
            select = select and min(select, members)
        else:
            for leak in find_leaks(table):
                warn(leak)
        model = fit_ensemble(
            single_recipe(chosen) if members == 1 else recipe,
            table,
            members,
            seed,
            within=within,
            select=select,
            n_jobs=jobs,
            progress=progress,
        )
    rule = decision_weights(metric, table.class_totals())
    write_model(model if rule is None else replace(model, class_weights=rule), output)
    result = {
        "rows": table.n_rows,
        "columns": table.schema.n_columns,
        "learner": learner_name(learner, chosen),
        "members": len(model),
        "scheme": model.recipe.scheme,
        "combine": model.recipe.combine,
        "metric": metric,
        "bytes": Path(output).stat().st_size,
    }
    if as_json:
        echo_json(result)
    else:
        single = model.recipe == single_recipe(chosen)
        click.echo(fit_text(result, table.schema.target, output, single=single))
