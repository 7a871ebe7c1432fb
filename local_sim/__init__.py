"""Runs mrjob jobs as Hadoop streaming does, without Java."""
