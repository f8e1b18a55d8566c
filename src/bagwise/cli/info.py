"""`bagwise info`."""

import click

from bagwise.cli.options import json_option
from bagwise.cli.output import show


@click.command("info", short_help="Describe a saved model.")
@click.argument("model")
@json_option
def command(model: str, as_json: bool) -> None:
    """Show what MODEL is, the columns that it needs, its promised score and how it was made."""
    from bagwise.api.models import model_info

    show(model_info(model), as_json)
