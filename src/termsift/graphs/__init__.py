"""Links, and what every engine shares of PageRank."""
