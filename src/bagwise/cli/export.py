"""`bagwise export`."""

from typing import Any

import click

from bagwise.cli.data import file_options, take_data
from bagwise.cli.options import json_option
from bagwise.cli.output import show


@click.command("export")
@click.argument("model_path", metavar="MODEL")
@click.option(
    "--to",
    type=click.Choice(["c", "onnx"], case_sensitive=False),
    help="The format.  [default: what the suffix of FILE says]",
)
@click.option("-o", "--output", required=True, metavar="FILE", help="The file to write.")
@click.option("--compact", is_flag=True, help="Write C for a microcontroller.")
@click.option("--names", is_flag=True, help="Keep the names of columns and classes in compact C.")
@click.option("--verify", metavar="DATA", help="Run the written file on these rows.")
@file_options
@json_option
def command(
    model_path: str,
    to: str | None,
    output: str,
    compact: bool,
    names: bool,
    verify: str | None,
    as_json: bool,
    **data: Any,
) -> None:
    """Write a model as one C file or as ONNX.

    MODEL must be made of trees, logistic, svm, naive-bayes or mlp. --verify runs the result through
    the C compiler or onnxruntime, and the exit status is 1 if any label changes. Compact C may
    break near ties the other way, and change 0.1% of the labels besides.
    """
    from bagwise.api.export import export_model

    rows = None if verify is None else take_data(verify, data)
    export = export_model(model_path, output, to=to, verify=rows, compact=compact, names=names)
    show(export, as_json)
    if (export.changed_labels or 0) > (export.allowed_changes or 0):
        raise click.exceptions.Exit(1)
