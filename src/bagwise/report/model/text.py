"""What `fit` and `export` say about the files that they wrote."""

from collections.abc import Mapping
from typing import Any

from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.schemes import single_recipe
from bagwise.errors import counted
from bagwise.export.exporting import Export
from bagwise.report.render.text import escape_controls, paragraph


def fit_text(result: Mapping[str, Any], ensemble: Ensemble, path: str) -> str:
    model = f"a single {result['learner']} model"
    if ensemble.recipe != single_recipe(ensemble.recipe.learner):
        members = counted(result["members"], f"{result['learner']} member")
        model = f"{members} ({result['scheme']}, {result['combine']})"
    shape = f"{counted(result['rows'], 'row')} and {counted(result['columns'], 'column')}"
    fitted = paragraph(f"Fitted {model} to predict {ensemble.schema.target!r} from {shape}.")
    return f"{fitted}\nSaved {escape_controls(path)}: {_size(result['bytes'])}."


def export_text(export: Export, path: str) -> str:
    sizes = _size(export.bytes)
    if export.compiled_bytes is not None and export.flash is None:
        sizes += f" of source, {_size(export.compiled_bytes)} compiled"
    lines = [f"Wrote {escape_controls(path)}: {sizes}."]
    if export.flash is not None:
        lines.append(
            f"On a Cortex-M4F it takes at most {export.flash:,} bytes of flash and "
            f"{export.stack:,} of stack."
        )
    if export.rows is not None and export.seconds_per_row is not None:
        changed = f"Changed labels: {export.changed_labels:,} of {export.rows:,}."
        if export.flash is not None and export.changed_labels:
            changed += f" Near ties and rounding allow for {export.allowed_changes:,}."
            if export.changed_labels > (export.allowed_changes or 0):
                changed += "\nA column may need more than a float's 7 digits: subtract its offset."
        lines += [
            changed,
            f"Largest change in a probability: {export.largest_difference:.2g}.",
            f"Time per row: {export.seconds_per_row * 1e6:,.2f} us, in a batch on one thread.",
        ]
    return "\n".join(lines)


def _size(n_bytes: int) -> str:
    return f"{n_bytes / 1e3:.1f} kB" if n_bytes < 1e6 else f"{n_bytes / 1e6:,.1f} MB"
