"""What `fit` and `export` say about the files that they wrote."""

from bagwise.ensemble.schemes import single_recipe
from bagwise.errors import counted
from bagwise.export.exporting import ExportedFile
from bagwise.report.conditions import table_sentences
from bagwise.report.document import Bullets, Document
from bagwise.report.render.units import Scale, in_bytes, in_seconds
from bagwise.workflows.fit import Fit


def fit_document(fit: Fit) -> Document:
    model, recipe = f"a single {fit.learner} model", fit.ensemble.recipe
    if recipe != single_recipe(recipe.learner):
        model = f"{counted(fit.members, f'{fit.learner} member')} ({fit.scheme}, {fit.combine})"
    shape = f"{counted(fit.rows, 'row')} and {counted(fit.columns, 'column')}"
    lines = [f"Fitted {model} to predict {fit.ensemble.schema.target!r} from {shape}."]
    if (promise := fit.ensemble.promise) and promise.score is not None:
        scale = Scale(fit.metric)
        lines.append(
            f"Expect {scale.with_article} of about {scale.score(promise.score)}, where guessing "
            f"scores {scale.score(promise.guess or 0)}."
        )
    lines += table_sentences(fit)
    if fit.bytes is not None:
        lines.append(f"Saved {fit.output}: {in_bytes(fit.bytes)}.")
    return Document("The fitted model", [Bullets(lines, "")], short=True)


def export_document(export: ExportedFile) -> Document:
    sizes = in_bytes(export.bytes)
    if export.compiled_bytes is not None and export.flash is None:
        sizes += f" of source, {in_bytes(export.compiled_bytes)} compiled"
    lines = [f"Wrote {export.path}: {sizes}."]
    if export.flash is not None:
        lines.append(
            f"On a Cortex-M4F it takes at most {export.flash:,} bytes of flash and "
            f"{export.stack:,} of stack."
        )
    for name, offset in (export.offsets or {}).items():
        lines.append(
            f"A float cannot tell the values of {name!r} apart. Subtract {offset:.15g} from each "
            "before you put it in the row, as the top of the file shows."
        )
    if export.rows is not None and export.seconds_per_row is not None:
        is_number = export.task == "regression"
        changed, value = ("predictions", "prediction") if is_number else ("labels", "probability")
        lines.append(f"Changed {changed}: {export.changed_labels:,} of {export.rows:,}.")
        if export.flash is not None and export.changed_labels:
            lines[-1] += f" Near ties and rounding allow for {export.allowed_changes:,}."
        lines += [
            f"Largest change in a {value}: {export.largest_difference:.2g}.",
            f"Time per row: {in_seconds(export.seconds_per_row)}, in a batch on one thread.",
        ]
    return Document("The exported file", [Bullets(lines, "")], short=True)
