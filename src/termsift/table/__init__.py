"""The count table: its parts and totals, how it is stored, and how tables add and subtract."""
