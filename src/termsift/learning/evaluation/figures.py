"""What `evaluate` returns. docs/models.md defines each figure."""

from typing import NotRequired, TypedDict


class ClassFigures(TypedDict):
    precision: float
    recall: float
    f1: float
    tp: int
    fp: int
    fn: int


class Evaluation(TypedDict):
    """With another `at`, the two keys that end in 5 end in that number."""

    documents: int
    accuracy: float
    error_rate: float
    majority_accuracy: float
    micro_precision: float
    micro_recall: float
    micro_f1: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    kappa: float | None
    class_size_error: float
    cost: float
    precision_at_5: NotRequired[float]
    recall_at_5: NotRequired[float]
    precision_11pt: NotRequired[float]
    break_even: NotRequired[float]
    documents_per_hour: NotRequired[int]
    unseen_classes: list[str]
    classes: dict[str, ClassFigures]
    confusion: dict[str, dict[str, int]]
    by: NotRequired[dict[str, "Evaluation"]]
