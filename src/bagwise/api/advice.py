"""`bagwise.advise`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bagwise import defaults
from bagwise.api.data import RowRoles, check_picking, load
from bagwise.api.progress import reporting
from bagwise.ensemble.sampling import as_seed
from bagwise.errors import refuse_to_save, warned
from bagwise.files import PathLike
from bagwise.learners.resolve import named_learners
from bagwise.model_file.file import check_savable, write_model
from bagwise.tasks import Progress
from bagwise.workflows.advise.advise import give_advice
from bagwise.workflows.advise.learners import (
    DEFAULT_KINDS,
    default_learners,
    flash_learners,
    numeric_learners,
)
from bagwise.workflows.advise.result import Advice
from bagwise.workflows.budget import parse_budget
from bagwise.workflows.options import Options


def advise(
    X: Any,
    y: Any,
    *,
    learners: Any = None,
    methods: Any = None,
    task: str = defaults.TASK,
    metric: str | None = None,
    costs: Mapping[Any, float] | None = None,
    positive: Any = None,
    within: float | None = None,
    max_size: float | str | None = None,
    max_latency: float | str | None = None,
    max_flash: float | str | None = None,
    scheme: str = defaults.SCHEME,
    combine: str = defaults.COMBINE,
    effort: str = defaults.EFFORT,
    pool: int | None = None,
    groups: Any = None,
    time: Any = None,
    in_order: bool = False,
    validation: str = defaults.VALIDATION,
    ignore: Any = (),
    use: Any = (),
    sample_weight: Any = None,
    save: PathLike | None = None,
    report: PathLike | None = None,
    random_state: Any = defaults.SEED,
    n_jobs: int | None = defaults.ALL_CORES,
    progress: bool | Progress = False,
) -> Advice:
    """Find whether bagging helps, with which learner, and how few members are enough.

    Each learner is cross-validated, single and bagged, on the same folds and bootstrap samples. The
    recommendation is the best model for its size `within` of the best, and may be a single one.

    Parameters
    ----------
    X, y : DataFrame or array-like
        The predictors, which in a frame may have text columns and blanks, and the target.
    task : {"auto", "classification", "regression"}, default="auto"
        "auto" takes fractions, and whole numbers that seldom repeat, as a number to predict.
    learners : str, list or dict, optional
        Names such as ``"c45,naive-bayes"``, a list of names and scikit-learn classifiers or
        pipelines, or a dict of them under your own names. By default five that measurably improve
        the choice; "all" means Liang et al.'s twelve.
    methods : str, list or dict, optional
        Your own estimators, such as ``{"lightgbm": LGBMClassifier()}``. Each is scored as it is, on
        the same folds, and compared with the recommendation.
    metric : str, optional
        "error", "balanced-error", "cost", "f1", "mcc", "auc", "average-precision", "brier" or
        "log-loss". By default the error, unless a rare class hides what the models know.
        For a number: "rmse", which is then the default, "mae" or "r2".
    costs : dict, optional
        What a missed row of a class costs, as in ``{"yes": 5}``. Other mistakes cost 1, and the
        metric is the mean cost a row.
    positive : optional
        The class for "f1" and "average-precision", which of two is by default the rarer.
    within : float, optional
        The loss of score that you accept for a smaller model; by default half a point. 0 asks for
        the best model.
        For a number it is a share of the best loss, by default 0.01.
    max_size, max_latency : float or str, optional
        A budget for the model's file and for predicting one row: bytes and seconds, or text such
        as ``"200kB"`` and ``"50us"``.
    max_flash : float or str, optional
        The most that the model may take as compact C, code included, once linked for a Cortex-M4F.
        Only learners that export compete then, with a refined forest made for this budget, and the
        best model that fits is recommended.
    scheme : {"bagging", "subspace", "randomized-tree", "forest"}, default="bagging"
        The last two apply to trees.
    combine : {"average", "vote", "weighted"}, default="average"
    effort : {"quick", "normal", "full"}, default="normal"
        "full" never samples rows or leaves a learner out.
    pool : int, optional
        The members to fit in each fold, from 10 to 300. By default 50, or fewer if they are slow.
    groups : str or array-like, optional
        A column's name, or one label a row. A group stays on one side of every fold and is drawn
        whole into bags.
    time : str or array-like, optional
        A column's name, or one date or number a row. Each fold then trains on the past and tests
        on the future.
    in_order : bool, default=False
        The same, for rows that are already in order of time.
    validation : {"auto", "shuffled"}, default="auto"
        Without groups or a time, "auto" measures whether the rows depend on each other, and if so
        chooses folds that keep them together.
    ignore, use : str or list, default=()
        Columns to leave out, and columns to keep although they look like IDs. An array's are given
        by position.
    sample_weight : array-like, optional
        One weight a row, for both training and scoring.
    save, report : path, optional
        Where to write the recommended model, and the page of `to_html`. If no model keeps to the
        budget or beats guessing, none is written and `InputError` is raised.
    random_state, n_jobs : int
        The seed, and the number of threads, which does not change the result.
    progress : bool or callable, default=False
        True shows a bar. A function is called with a label, the work done and the total.

    Returns
    -------
    Advice
        With `learner`, `members` (1 means do not bag), `score`, `beats_guessing`, `learners`, the
        fitted `model`, `to_frame()`, `to_dict()` and `to_html(path)`.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("wine")
    >>> advice = bagwise.advise(X, y, learners="naive-bayes,stump")
    >>> advice.learner, advice.members
    ('naive-bayes', 1)
    """
    budget = parse_budget(max_size, max_latency, max_flash)
    options = Options(
        task=task,
        metric=metric,
        costs=costs,
        positive=positive,
        within=within,
        scheme=scheme,
        combine=combine,
        effort=effort,
        pool=pool,
        budget=budget,
        validation=validation,
        seed=as_seed(random_state),
        n_jobs=n_jobs,
    )
    named = named_learners(DEFAULT_KINDS if learners is None else learners)
    others = {} if learners is None else {"learners": ",".join(named)}
    if save is not None and max_flash is None:
        for learner in named.values():
            check_savable(learner)
    data = load(
        named.values(),
        X,
        y,
        [save, report],
        RowRoles(sample_weight, groups, time, in_order, ignore, use, options.implied_task),
    )
    if data.table.schema.is_regression:
        named = numeric_learners(named, learners, scheme)
    elif learners is None:
        named = default_learners(data.table, options)
    named, left_out = flash_learners(
        named, learners, budget.max_flash, data.table.schema, options.effort
    )
    references = {}
    if methods is not None:
        from bagwise.api.study_entries import named_methods

        references = named_methods(methods, data.table.schema.task)
        check_picking(data.table, [*named.values(), *references.values()])
    data = data._replace(warnings=data.warnings + warned(left_out))
    options = replace(options, others=data.options | others)
    with reporting(progress) as tell:
        advice = data.about(give_advice(data.table, named, options, tell, references))
        if report is not None:
            advice.final_fit.review(tell)
            advice.to_html(report, title=advice.title)
        if save is not None and advice.budget and not advice.budget.fits:
            refuse_to_save("No model fits the budget", save, advice)
        if save is not None and not advice.beats_guessing:
            within_budget = " within the budget" * advice.best_beats_guessing
            refuse_to_save(f"No model{within_budget} beats guessing", save, advice)
        if save is not None:
            write_model(advice.final_fit.build(tell), save)
    return advice
