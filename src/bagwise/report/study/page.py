"""A study's report: for the terminal, as a page, and as files for a paper."""

import math
from collections import defaultdict
from pathlib import Path

from bagwise.errors import counted
from bagwise.files import write_text
from bagwise.report.compare.grids import pair_grid
from bagwise.report.compare.text import comparison_notes, rank_summary
from bagwise.report.render import latex, text
from bagwise.report.render.figure import save_figure
from bagwise.report.render.page import render_page
from bagwise.report.render.spreadsheet import write_csv
from bagwise.report.study import grids as grids
from bagwise.report.study.sections import Exhibits, make_exhibits
from bagwise.study.results import Failure
from bagwise.study.summary import ALPHA, Summary, fewest_datasets

_FAILURES_LISTED = 10


def study_text(summary: Summary, closing: str) -> str:
    if not summary.learners:
        return text.sections(text.paragraph(protocol(summary)), text.paragraph(closing))
    if len(summary.datasets) > 1:
        test = "W/T/L counts bagging's wins, ties and losses; p is Wilcoxon's."
    else:
        test = f"p is from the {summary.t_test} t-test."
    legend = f"Mean {grids.scale_of(summary).label}. A positive gain favours bagging. {test}"
    if not all(math.isfinite(each.gain_interval[0]) for each in summary.learners):
        legend += " No interval can be given where the gains are all equal."
    return text.sections(
        text.paragraph(protocol(summary)),
        text.table(grids.overview_grid(summary)),
        text.paragraph(legend),
        text.paragraph(verdict(summary)),
        text.paragraph(closing),
    )


def protocol(summary: Summary) -> str:
    plan = summary.results.plan
    settings = plan.settings
    repeats = sorted({dataset.repeats for dataset in plan.datasets})
    times = " or ".join([*map(str, repeats[:-1]), counted(repeats[-1], "repeat")])
    scheme = "" if settings.scheme == "bagging" else f", scheme {settings.scheme}"
    combine = "" if settings.combine == "average" else f", combined by the rule {settings.combine}"
    return (
        f"{'PARTIAL. ' if summary.results.partial else ''}"
        f"{counted(len(plan.learners), 'learner')} on {counted(len(plan.datasets), 'data set')}, "
        f"single against {counted(settings.members, 'member')}{scheme}{combine}: {times} of "
        f"stratified {settings.folds}-fold cross-validation, seed {settings.seed}."
    )


def verdict(summary: Summary) -> str:
    """The findings in a few sentences, from the test that suits the number of data sets."""
    if len(summary.datasets) >= fewest_datasets(len(summary.learners)):
        basis = "Across the data sets"
        significant = [(e.name, e.bagging_leads) for e in summary.learners if e.holm_p < ALPHA]
    else:
        basis = f"By the {summary.t_test} t-test on each data set"
        datasets = defaultdict(list)
        for each in summary.pairings:
            if each.holm_p < ALPHA:
                datasets[each.learner, each.gain > 0].append(each.dataset)
        significant = [
            (f"{name} ({', '.join(sets)})", leads) for (name, leads), sets in datasets.items()
        ]
    effects = [
        f"{verb} {text.listed(names)}"
        for verb, side in [("helps", True), ("harms", False)]
        if (names := [name for name, leads in significant if leads == side])
    ]
    finding = f"bagging {'; it '.join(effects)}" if effects else "no gain or loss is significant"
    sentence = f"{basis}, with Holm's correction, {finding}."
    if summary.ranks is None:
        return sentence
    ranks = summary.ranks.bagged.mean_ranks
    best = min(ranks.values())
    leaders = text.listed(name for name, rank in ranks.items() if rank == best)
    return f"{sentence} The best mean rank among the bags, {best:.2f}, goes to {leaders}."


def failure_text(failures: list[Failure]) -> str:
    failed = counted(sum(each.cells for each in failures), "cell")
    lines = [f"{line.rstrip('.')}." for line in failure_lines(failures)]
    return f"{failed} failed, and the same command will try again. {' '.join(lines)}"


def failure_lines(failures: list[Failure]) -> list[str]:
    lines = [
        f"{each.learner} on {each.dataset}, {counted(each.cells, 'cell')}: {each.error}"
        for each in failures[:_FAILURES_LISTED]
    ]
    rest = sum(each.cells for each in failures[_FAILURES_LISTED:])
    return lines + ([f"And {counted(rest, 'cell')} more: --json lists them."] if rest else [])


def study_page(summary: Summary, exhibits: Exhibits | None = None) -> str:
    ranks = summary.ranks
    return render_page(
        "study.html",
        summary=summary,
        protocol=protocol(summary),
        verdict=summary.learners and verdict(summary),
        failures=failure_lines(summary.results.failures),
        friedman=ranks and " ".join([rank_summary(ranks.bagged), *comparison_notes(ranks.bagged)]),
        pairs=ranks and pair_grid(ranks.bagged),
        by_dataset=grids.dataset_grids(summary),
        plan=grids.plan_grid(summary),
        scale=grids.scale_of(summary),
        **(exhibits or make_exhibits(summary))._asdict(),
    )


def write_report(summary: Summary, folder: Path, *, for_paper: bool = False) -> list[Path]:
    """Write the page and the scores, and for a paper LaTeX tables and PDF figures."""
    exhibits = make_exhibits(summary)
    page, scores = folder / "report.html", folder / "scores.csv"
    write_text(page, study_page(summary, exhibits))
    write_csv(scores, summary.results.to_frame())
    written = [page, scores]
    if for_paper:
        for name, (grid, caption) in exhibits.tables.items():
            written.append(folder / f"{name}.tex")
            write_text(written[-1], latex.table(grid, caption=caption, label=f"tab:{name}"))
        for name, (figure, _) in exhibits.figures.items():
            written.append(folder / f"{name}.pdf")
            save_figure(figure, written[-1])
    return written
