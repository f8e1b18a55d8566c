"""`bagwise export`: a saved model of trees as C or ONNX."""

from dataclasses import asdict
from typing import Any

import click

from bagwise.cli.data import file_options
from bagwise.cli.options import echo_json, json_option
from bagwise.files import check_outputs


@click.command("export")
@click.argument("model_path", metavar="MODEL")
@click.option(
    "--to",
    type=click.Choice(["c", "onnx"], case_sensitive=False),
    help="The format.  [default: what the suffix of FILE says]",
)
@click.option("-o", "--output", required=True, metavar="FILE", help="The file to write.")
@click.option("--verify", metavar="DATA", help="Run the written file on these rows.")
@file_options
@json_option
def command(
    model_path: str, to: str | None, output: str, verify: str | None, as_json: bool, **data: Any
) -> None:
    """Write a model of trees as one C file or as ONNX.

    MODEL must be made of tree, c45, reptree, random-tree or stump. --verify runs the result through
    the C compiler or onnxruntime, and the exit status is 1 if any label changes.
    """
    from bagwise.export.exporting import export_ensemble, plan_export, read_rows
    from bagwise.model_file.file import read_model
    from bagwise.report.model.text import export_text

    check_outputs([output], [model_path, verify])
    model = read_model(model_path)
    plan_export(model, output, to, verify is not None)
    rows = None if verify is None else read_rows(verify, model.schema, **data)
    export = export_ensemble(model, output, to, rows)
    if as_json:
        echo_json(asdict(export))
    else:
        click.echo(export_text(export, output))
    if export.changed_labels:
        raise click.exceptions.Exit(1)
