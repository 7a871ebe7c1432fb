"""What a term is."""

from termsift.analysis.analyser import Analyser
from termsift.analysis.encoder import Encoder, Tokeniser
from termsift.analysis.options import Analysing
from termsift.analysis.queries import read_query

__all__ = ["Analyser", "Analysing", "Encoder", "Tokeniser", "read_query"]
