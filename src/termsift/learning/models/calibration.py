"""From scores to probabilities, by a slope and a shift that are fitted to held-out training documents."""

from collections.abc import Callable

import numpy as np

from termsift.arrays import Array

HALVINGS = 24


def log_softmax(scores: Array) -> Array:
    lowered = scores - scores.max(axis=1, keepdims=True)
    return np.asarray(lowered - np.log(np.exp(lowered).sum(axis=1, keepdims=True)))


def sigmoid(scores: Array) -> Array:
    return np.asarray(np.exp(-np.logaddexp(0, -scores)))


def softmax_calibration(scores: Array, classes: Array) -> Array:
    """Temperature scaling (Guo and others, 2017), for documents that each have one of the `classes`."""
    # As in Platt's method, a little doubt keeps the slope finite where every document is right.
    doubt = 1 / (len(classes) + 2)
    wanted = (1 - doubt) * scores[np.arange(len(classes)), classes].sum() + doubt * scores.mean(axis=1).sum()
    slope = _root(lambda slope: (np.exp(log_softmax(slope * scores)) * scores).sum() - wanted, scores)
    return np.array([slope, 0])


def sigmoid_calibration(scores: Array, truth: Array) -> Array:
    """Platt's method, by Newton's steps, which are halved while they make the fit worse."""
    inside = np.count_nonzero(truth)
    targets = np.where(truth, (inside + 1) / (inside + 2), 1 / (len(truth) - inside + 2))
    design, line = np.column_stack([scores, np.ones(len(scores))]), np.zeros(2)

    def loss(line: Array) -> float:
        return float((np.logaddexp(0, odds := design @ line) - targets * odds).sum())

    least = loss(line)
    while True:
        chances = sigmoid(design @ line)
        curvature = design.T @ (design * (chances * (1 - chances))[:, None])
        step = np.linalg.lstsq(curvature, design.T @ (targets - chances), rcond=None)[0]
        tries = ((loss(trial), trial) for trial in (line + step / 2**halving for halving in range(HALVINGS)))
        lower, trial = next((each for each in tries if each[0] <= least), (least, line))
        if lower > least * (1 - 1e-6):
            # On very little data a higher score may seem less likely, and then scores say nothing.
            return (
                np.asarray(trial)
                if trial[0] > 0
                else np.array([0, np.log(targets.sum() / (1 - targets).sum())])
            )
        least, line = lower, trial


def _root(rising: Callable[[float], float], scores: Array) -> float:
    """By bisection, among the slopes that suit the spread of the scores."""
    spread = float(scores.std(axis=1).mean()) or 1
    low, high = 1e-3 / spread, 1e3 / spread
    for _ in range(HALVINGS):
        middle = (low * high) ** 0.5
        low, high = (low, middle) if rising(middle) > 0 else (middle, high)
    return low
