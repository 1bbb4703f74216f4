"""The choice between the CPU and a CUDA card, for methods that run on PyTorch."""

import warnings

from omicweave.errors import InputError

DEVICE = {
    "type": "string",
    "pattern": "^(auto|cpu|cuda(:[0-9]+)?)$",
    "examples": ["auto", "cpu", "cuda", "cuda:1"],
    "default": "auto",
}
"""The schema of the option ``device``."""


def visible_cards() -> list[str]:
    """The CUDA cards that PyTorch sees, whether or not it can run on them."""
    import torch

    return [f"cuda:{number}" for number in range(torch.cuda.device_count())]


def working_device(asked: str) -> tuple[str, list[str]]:
    """The device to run on, and a note if "auto" had to pass over a card."""
    if asked == "cpu" or (not (cards := visible_cards()) and asked == "auto"):
        return "cpu", []
    card, build = "cuda" if asked == "auto" else asked, "a PyTorch that is built for the card and its driver"
    if not cards or card not in ("cuda", *cards):
        choices = " or ".join(["auto", "cpu", *cards])
        raise InputError(
            f"PyTorch sees no device {asked!r} here. Set device to {choices}, or install {build}."
        )
    if (fault := _fault_of(card)) is None:
        return card, []
    if asked != "auto":
        raise InputError(
            f"The device {asked!r} does not work ({fault}). Set device to cpu, or install {build}."
        )
    return "cpu", [f"The CPU was used, because the GPU does not work ({fault}). It may need {build}."]


def _fault_of(card: str) -> str | None:
    """Why a small product fails on the card. One that is too old is listed as available all the same."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):  # PyTorch's own, which run to many lines
            ones = torch.ones(2, 2, device=card)
            (ones @ ones).sum().item()
    except Exception as error:  # CUDA's start-up failures share no narrower class
        return (str(error).strip() or repr(error)).splitlines()[0].rstrip(".")
    return None
