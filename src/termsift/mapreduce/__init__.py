"""The stages that every engine runs, and what clusters need beside them: splits, messages and shipping."""
