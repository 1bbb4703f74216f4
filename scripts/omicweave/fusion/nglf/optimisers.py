"""Adagrad and Adam, written out because importing ``torch.optim`` takes longer than a small fit."""

from collections.abc import Sequence

import torch
from torch import Tensor


class Adagrad:
    """As ``torch.optim.Adagrad``."""

    def __init__(self, parameters: Sequence[Tensor], rate: float) -> None:
        self._parameters, self._rate = parameters, rate
        self._squares = [torch.zeros_like(parameter) for parameter in parameters]

    def step(self, gradients: Sequence[Tensor]) -> None:
        for parameter, gradient, squares in zip(self._parameters, gradients, self._squares, strict=True):
            parameter.addcdiv_(
                gradient, squares.addcmul_(gradient, gradient).sqrt() + 1e-10, value=-self._rate
            )


class Adam:
    """As ``torch.optim.Adam``, with a rate for each parameter that falls linearly over the `epochs`."""

    _MOMENTUM, _MEMORY = 0.9, 0.999

    def __init__(self, parameters: Sequence[Tensor], rates: Sequence[float], epochs: int) -> None:
        self._state = [
            (parameter, rate, torch.zeros_like(parameter), torch.zeros_like(parameter))
            for parameter, rate in zip(parameters, rates, strict=True)
        ]
        self._epochs, self._done = epochs, 0

    def step(self, gradients: Sequence[Tensor]) -> None:
        share = 1 - self._done / self._epochs
        self._done += 1
        for (parameter, rate, mean, square), gradient in zip(self._state, gradients, strict=True):
            mean.lerp_(gradient, 1 - self._MOMENTUM)
            square.lerp_(gradient.square(), 1 - self._MEMORY)
            spread = (square / (1 - self._MEMORY**self._done)).sqrt() + 1e-8
            parameter.addcdiv_(mean, spread, value=-share * rate / (1 - self._MOMENTUM**self._done))
