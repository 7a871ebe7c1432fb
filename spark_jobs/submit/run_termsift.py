"""The entry point for spark-submit: `spark-submit run_termsift.py COMMAND ARGUMENTS...`.

It has a folder to itself because Spark puts a script's neighbours first on the import path.
"""

import os
import runpy
import sys

# In cluster mode the driver is a bare node too, and has the archive in its working folder.
ARCHIVE = os.path.abspath("termsift_env")

if __name__ == "__main__":
    if os.path.isdir(ARCHIVE) and (misfit := runpy.run_path(f"{ARCHIVE}/node.py")["enter"](ARCHIVE)):
        sys.exit(f"termsift: {misfit}")
    try:
        from termsift.cli import main
    except ModuleNotFoundError:
        sys.exit(
            "termsift: the driver lacks termsift; run `termsift pack` and give --archives FILE.zip#termsift_env"
        )
    sys.argv += ["--engine", "spark"]
    main()
