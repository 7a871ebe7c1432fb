"""The mrjob jobs, and their launcher for Hadoop streaming."""
