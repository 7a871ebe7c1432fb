"""How URIs are spelled, by users and by Hadoop."""

import glob
import os
import re
from collections import Counter
from collections.abc import Sequence

from termsift.errors import without_secrets

SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://[^/]*")
WEB = ("http", "https")
HDFS = ("hdfs", "viewfs")
# Only Hadoop has the settings and the keys for these.
ONLY_HADOOP = ("file", "webhdfs", "swebhdfs", "wasb", "wasbs", "adl")


def is_remote(path: str) -> bool:
    return "://" in path and SCHEME.match(path) is not None


def scheme_of(path: str) -> str:
    return root_of(path).partition(":")[0]


def public(path: str) -> str:
    """As it may be shown, and with its suffix at its end: without a password, or the query of a web address."""
    if "://" not in path:
        return path
    root = root_of(path)
    rest = path.removeprefix(root)
    return without_secrets(root) + (re.split("[?#]", rest)[0] if scheme_of(path) in WEB else rest)


def leads_somewhere(text: str) -> bool:
    """Whether it is the start of a URI, or of a path within a folder that exists."""
    folder = os.path.expanduser(os.path.dirname(text))
    return is_remote(text) or os.path.isdir(folder) or bool(glob.glob(folder))


def joined_to(prefix: str, path: str) -> str:
    return f"{prefix.removesuffix('/')}/{path.removeprefix('/')}" if prefix else path


def without_scheme(uri: str) -> str:
    """The path alone, which is the same however the file system is spelled."""
    return os.path.normpath(re.sub(r"^[a-z][a-z0-9+.-]+:(//[^/]*)?", "", uri) or "/")


def plain_path(path: str | os.PathLike[str]) -> str:
    return os.fspath(path).removeprefix("file://")


def root_of(path: str) -> str:
    """The scheme and the authority as they are spelled, or nothing."""
    return match[0] if (match := SCHEME.match(path)) else ""


def local_only(temp_dir: str | None) -> str | None:
    """What this machine keeps for itself cannot go to a URI."""
    return None if is_remote(temp_dir or "") else temp_dir


def absolute(path: str) -> str:
    return path if is_remote(path) else os.path.abspath(path)


def as_uri(path: str) -> str:
    return path if is_remote(path) else f"file://{os.path.abspath(path)}"


def folders_above(path: str) -> list[str]:
    """From the topmost, without the root."""
    path = absolute(path)
    root = root_of(path)
    steps = path.removeprefix(root).split("/")
    return [root + "/".join(steps[:end]) for end in range(2, len(steps))]


def wants_parts(output: str | None) -> bool:
    """Whether rows go to a folder of parts. On Hadoop's own file systems they always do, as its jobs' rows do."""
    if output is None:
        return False
    is_nameless = is_remote(output) and not os.path.splitext(without_scheme(output))[1]
    return output.endswith(("/", os.sep)) or is_nameless or scheme_of(output) in HDFS + ONLY_HADOOP


def literal(uri: str) -> str:
    """Hadoop takes every path that it reads as a glob."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", uri)


def host_of(uri: str) -> str:
    """The scheme and the authority without a port, or nothing if the URI leaves the host to Hadoop."""
    match = SCHEME.match(uri)
    return re.sub(r":\d+$", "", match[0].lower()) if match and not match[0].endswith("//") else ""


def unsplittable(paths: Sequence[str]) -> set[str]:
    """Those that Hadoop would hide or take for globs, and those whose splits could be taken for another's.

    A local file is never one, since it is shared under a plain name.
    """
    uris = list(filter(is_remote, paths))
    by_path = Counter(map(without_scheme, uris))
    by_host = Counter((host_of(uri), without_scheme(uri)) for uri in uris)

    def is_ambiguous(uri: str) -> bool:
        path = without_scheme(uri)
        return by_path[path] > 1 and (by_host["", path] > 0 or by_host[host_of(uri), path] > 1)

    def is_hidden(uri: str) -> bool:
        return (
            os.path.basename(uri)[0] in "_."
            or uri.endswith("._COPYING_")
            or bool(set(uri) & set(",\\*?[]{}"))
        )

    return {uri for uri in uris if is_hidden(uri) or is_ambiguous(uri)}
