"""The keys of a view that say how to preprocess it, as docs/preprocessing.md describes them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, Self

from omicweave.errors import InputError, some
from omicweave.preprocess.moderated_t import CONTRASTS
from omicweave.preprocess.transforms import TRANSFORMS

_CHOICES: dict[str, Collection[str]] = {
    "missing": ("mean", "drop_features", "drop_samples", "refuse"),
    "transform": TRANSFORMS,
    "contrast": CONTRASTS,
    "build": ("tree", "network"),
}


@dataclass(frozen=True)
class TableOptions:
    """The options of any table, in the order in which they act."""

    missing: str = "mean"
    transform: str | None = None
    keep_features: Iterable[str] | None = None
    exclude_features: Iterable[str] = ()
    min_mean: float | None = None
    variable_fdr: float | None = None
    top_features: int | None = None

    @classmethod
    def keys(cls) -> tuple[str, ...]:
        """The names of the options."""
        return tuple(field.name for field in fields(cls))

    @classmethod
    def checked(cls, name: str, given: Mapping[str, Any]) -> Self:
        """The options of view `name`, or an error that names the faulty one. None stands for the default."""
        if unknown := sorted(set(given) - set(known := cls.keys())):
            raise InputError(f"View {name!r} has no option {some(unknown)}. Choose from {', '.join(known)}.")
        given = {key: value for key, value in given.items() if value is not None}
        for key, value in given.items():
            if key in _CHOICES:
                require_choice(name, key, value, _CHOICES[key])
            elif wanted := _unmet(key, value):
                raise InputError(f"View {name!r}: `{key}` must be {wanted}, not {value!r}.")
        return cls(**given)


@dataclass(frozen=True)
class GroupOptions(TableOptions):
    """The further options of a table that is split into groups."""

    exclude_samples: str | None = None
    size_factors: str | None = None
    top_markers: int | None = None
    contrast: str = "mean"
    skip_groups: Iterable[str] = ()
    build: str = "tree"


def require_choice(name: str, option: str, value: object, choices: Collection[str]) -> None:
    """Refuse an option of a view that is not one of its choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"View {name!r}: `{option}` is {value!r}. Choose one of {', '.join(choices)}.")


def _unmet(key: str, value: Any) -> str | None:
    """What the option must be, if its value is something else."""
    match key:
        case "keep_features" | "exclude_features" | "skip_groups":
            return None if isinstance(value, Iterable) and not isinstance(value, str) else "a list of names"
        case "top_features" | "top_markers":
            return None if isinstance(value, Integral) and int(value) >= 1 else "a whole number of at least 1"
        case "variable_fdr":
            return None if isinstance(value, Real) and 0 < float(value) <= 1 else "above 0 and at most 1"
        case "min_mean":
            return None if isinstance(value, Real) else "a number"
    return None
