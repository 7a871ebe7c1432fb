"""What a term is."""

from termsift.analysis.analyser import Analyser, Analysing
from termsift.analysis.encoder import Encoder, Tokeniser, as_terms

__all__ = ["Analyser", "Analysing", "Encoder", "Tokeniser", "as_terms"]
