"""What the jobs need from mrjob and Hadoop streaming: protocols, launchers and drivers."""
