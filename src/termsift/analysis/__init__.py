"""What a term is."""

from termsift.analysis.analyser import Analyser
from termsift.analysis.encoder import Encoder, Tokeniser, as_terms
from termsift.analysis.options import Analysing

__all__ = ["Analyser", "Analysing", "Encoder", "Tokeniser", "as_terms"]
