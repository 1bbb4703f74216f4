"""The keys of a view that say how to preprocess it, as config/README.md describes them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

from omicweave.preprocess.transforms import TRANSFORMS
from omicweave.schema import check
from omicweave.views.assays import ASSAYS


def _option(default: Any, **schema: Any) -> Any:
    return field(default=default, metadata=schema)


@dataclass(frozen=True)
class TableOptions:
    """The options of any table, in the order in which they act."""

    assay: str | None = _option(None, enum=ASSAYS)
    missing: str | None = _option(None, enum=["mean", "low", "drop_features", "drop_samples", "refuse"])
    transform: str | None = _option(None, enum=TRANSFORMS)
    keep_features: Sequence[str] | None = _option(None, type="array")
    exclude_features: Sequence[str] = _option((), type="array")
    min_mean: float | None = _option(None, type="number")
    variable_fdr: float | None = _option(None, type="number", exclusiveMinimum=0, maximum=1)
    top_features: int | None = _option(None, type="integer", minimum=1)
    axes: int | None = _option(None, type="integer", minimum=0)

    @classmethod
    def schemas(cls) -> dict[str, dict[str, Any]]:
        """The JSON schema of each option."""
        return {option.name: dict(option.metadata) for option in fields(cls)}

    @classmethod
    def checked(cls, name: str, given: Mapping[str, Any]) -> Self:
        """The options of view `name`, or an error that names the faulty one. None stands for the default."""
        known = cls.schemas()
        options = {key: value for key, value in given.items() if value is not None or key not in known}
        for key, value in options.items():
            if isinstance(value, Iterable) and not isinstance(value, str):  # such as a set or an index
                options[key] = list(value)
        check(options, {"properties": known, "additionalProperties": False}, name, source="the options")
        return cls(**options)


@dataclass(frozen=True)
class GroupOptions(TableOptions):
    """The further options of a table that is split into groups."""

    exclude_samples: str | None = _option(None, type="string")
    size_factors: str | None = _option(None, type="string")
    top_markers: int | None = _option(None, type="integer", minimum=1)
    contrast: str = _option("mean", enum=["mean", "sum"])
    skip_groups: Sequence[str] = _option((), type="array")
    build: str = _option("tree", enum=["tree", "network"])
    edges: int | str | None = _option(
        None, type=["integer", "string"], minimum=1, pattern="^bic$", examples=["bic", 100]
    )
