"""--files-from: inputs, one to a line."""

from termsift.errors import TermsiftError
from termsift.reading.files import Source, open_source, with_line_feeds
from termsift.storage.storage import Storage
from termsift.storage.uris import joined_to, plain_path, public


def listed_in(path: str, prefix: str, storage: Storage) -> list[str]:
    """The list may be compressed, as a crawl's is."""
    with open_source(Source(path, public(path), "lines"), storage) as (stream, _):
        content = with_line_feeds(stream.read())
    if b"\0" in content:
        raise TermsiftError(f"{path} is no list of files in UTF-8; --files-from takes one path to a line")
    lines = content.decode("utf-8-sig", "surrogateescape").split("\n")
    if not (paths := [plain_path(joined_to(prefix, line.strip())) for line in lines if line.strip()]):
        raise TermsiftError(f"{path} lists no files")
    return paths
