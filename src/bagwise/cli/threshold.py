"""`bagwise threshold`."""

import click

from bagwise.errors import escape_controls


@click.command("threshold", short_help="Set the threshold of a saved model of two classes.")
@click.argument("model")
@click.argument("label", metavar="CLASS")
@click.argument("threshold", type=float)
@click.option("-o", "--output", required=True, metavar="MODEL", help="The file to write.")
def command(model: str, label: str, threshold: float, output: str) -> None:
    """Make MODEL predict CLASS where that class's probability is above THRESHOLD.

    `bagwise evaluate` and `bagwise advise --details` show what each threshold flags.
    """
    from bagwise.api.models import set_threshold

    set_threshold(model, label, threshold, output=output)
    click.echo(escape_controls(f"Saved {output}, which says {label!r} above {threshold:.12g}."))
