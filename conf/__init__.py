"""Settings that the launchers load. The settings of the user win over these."""

from pathlib import Path

MRJOB_CONF = Path(__file__).with_name("mrjob.conf")
SPARK_DEFAULTS = Path(__file__).with_name("spark-defaults.conf")
