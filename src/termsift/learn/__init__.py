"""termsift inside scikit-learn."""

from termsift.errors import needing_extra

with needing_extra("learn", "termsift.learn"):
    from termsift.learn.scores import chi2, mi
    from termsift.learn.selector import TermSelector
    from termsift.learn.vectorising import vectoriser

__all__ = ["TermSelector", "chi2", "mi", "vectoriser"]
