"""scikit-learn's metadata routing, from a bag to its members."""

from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    get_routing_for_object,
    process_routing,
)

from bagwise import defaults
from bagwise.analysis.combine import add_members
from bagwise.arrays import Floats
from bagwise.estimators.base import EnsembleEstimator
from bagwise.estimators.learners import unfitted
from bagwise.learners.foreign import ForeignMembers
from bagwise.learners.protocol import Learner
from bagwise.learners.resolve import as_learner


class RoutingBag(EnsembleEstimator):
    """The bag itself uses `sample_weight` and `groups`. Any other metadata is for the members."""

    estimator: Any

    def get_metadata_routing(self) -> MetadataRouter:
        """Ask for what the member asks for, unless `set_fit_request` on the bag says otherwise."""
        member, own = self._member(), super().get_metadata_routing()
        of_member = get_routing_for_object(member)
        if own.fit.requests["sample_weight"] is not None:
            _refuse_weights(of_member)
        for name in [name for name, alias in own.fit.requests.items() if alias is None]:
            own.fit.add_request(param=name, alias=False)
        mapping = MethodMapping()
        for method in ("fit", "decision_function"):
            mapping.add(caller=method, callee=method)
        callee = "predict_proba" if hasattr(member, "predict_proba") else "predict"
        for method in ("predict", "predict_proba", "predict_log_proba"):
            mapping.add(caller=method, callee=callee)
        router = MetadataRouter(owner=type(self).__name__).add_self_request(own)
        return router.add(estimator=of_member, method_mapping=mapping)

    def _as_learner(self) -> Learner:
        return as_learner(defaults.LEARNER if self.estimator is None else self.estimator)

    def _member(self) -> Any:
        is_estimator = hasattr(self.estimator, "fit")
        return self.estimator if is_estimator else unfitted(self._as_learner(), self._task)

    def _route_fit(self, groups: Any, params: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """The groups by which the bag draws, and the arguments of each member's `fit`."""
        if not get_config()["enable_metadata_routing"]:
            return groups, params
        if groups is not None and get_routing_for_object(self._member()).consumes(
            "fit", ["groups"]
        ):
            params = params | {"groups": groups}
            groups = groups if super().get_metadata_routing().fit.requests["groups"] else None
        return groups, self._routed("fit", params)

    def _routed(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        if not params:
            return {}
        if not get_config()["enable_metadata_routing"]:
            raise TypeError(
                f"{method} got an unexpected argument {next(iter(params))!r}. To pass it to the "
                "members, use sklearn.set_config(enable_metadata_routing=True)."
            )
        (routed,) = process_routing(self, method, **params).estimator.values()
        return dict(routed)

    def _declared_proba(self, X: Any, method: str, params: dict[str, Any]) -> Floats:
        if not (routed := self._routed(method, params)):
            return super()._declared_proba(X, method, {})
        # All rows at once, since the metadata may have a value for each.
        rows, ensemble = self._rows(X), self._fitted()
        assert isinstance(ensemble.members, ForeignMembers)
        total, weights = np.zeros((rows.n_rows, ensemble.schema.n_outputs)), ensemble.weights
        for index in range(len(ensemble)):
            proba = ensemble.members.take([index]).proba(rows, **routed)
            add_members(total, proba, weights[index : index + 1], ensemble.votes)
        return total / weights.sum()


def _refuse_weights(routing: Any) -> None:
    if isinstance(routing, MetadataRouter):
        for _, pair in routing:
            _refuse_weights(pair.router)
    else:
        routing.fit.add_request(param="sample_weight", alias=False)
