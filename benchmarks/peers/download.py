"""Fetches every object below an S3 URI and drops it, which shows what the server can give. Usage: URI"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

from pyarrow import fs

store = fs.S3FileSystem(endpoint_override=os.environ["AWS_ENDPOINT_URL"], region="us-east-1")
files = store.get_file_info(fs.FileSelector(sys.argv[1].removeprefix("s3://")))
with ThreadPoolExecutor(16) as pool:
    print(sum(pool.map(lambda file: len(store.open_input_file(file.path).read()), files)))
