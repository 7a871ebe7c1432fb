"""Writes the documents of a corpus in every other format."""

import gzip
import json
import re
import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from html import escape
from pathlib import Path

import pyarrow.csv
import pyarrow.json
import pyarrow.parquet

from benchmarks.corpora import Documents, cached

NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")
PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title></title><link rel="stylesheet" href="/site.css">
<style>p {{ margin: 1em }}</style><script>var visits = 1 < 2;</script></head>
<body><div class="page"><nav><ul><li><a href="/"><img src="/logo.png"></a></li></ul></nav>
<article>{}</article></div></body></html>"""


def documents_of(lines: Path) -> Documents:
    """Without control characters, which not every format can hold and which are no part of any term."""
    with open(lines, "rb") as file:
        for record in map(json.loads, file):
            yield record["label"], NOT_IN_XML.sub(" ", record["text"])


def write_text(path: Path, pieces: Iterable[str]) -> None:
    with open(path, "w") as file:
        file.writelines(pieces)


def one_line(text: str) -> str:
    return " ".join(text.split())


def numbered(lines: Path, path: Path) -> None:
    records = (
        {"id": number, "label": label, "text": text}
        for number, (label, text) in enumerate(documents_of(lines), 101)
    )
    write_text(path, (json.dumps(record, ensure_ascii=False) + "\n" for record in records))


def array(lines: Path, path: Path) -> None:
    records = [{"label": label, "text": text} for label, text in documents_of(lines)]
    path.write_text(json.dumps(records, ensure_ascii=False, indent=1))


def fasttext(lines: Path, path: Path) -> None:
    write_text(path, (f"__label__{label} {one_line(text)}\n" for label, text in documents_of(lines)))


def plain_lines(lines: Path, folder: Path) -> None:
    by_class: dict[str, list[str]] = {}
    for label, text in documents_of(lines):
        by_class.setdefault(label, []).append(one_line(text) + "\n")
    folder.mkdir()
    for label, texts in by_class.items():
        write_text(folder / f"{label}.txt", texts)


def xml(lines: Path, path: Path) -> None:
    items = (
        f"<doc><label>{label}</label><text>{escape(text, False)}</text></doc>\n"
        for label, text in documents_of(lines)
    )
    write_text(path, ['<?xml version="1.0" encoding="UTF-8"?>\n<corpus>\n', *items, "</corpus>\n"])


def files(lines: Path, folder: Path) -> None:
    for number, (label, text) in enumerate(documents_of(lines)):
        (folder / label).mkdir(parents=True, exist_ok=True)
        (folder / label / f"{number}.txt").write_text(text)


def tar(lines: Path, path: Path) -> None:
    with tarfile.open(path, "w:gz", compresslevel=6, format=tarfile.GNU_FORMAT) as archive:
        archive.add(converted(lines, "files"), "corpus")


def zipped(lines: Path, path: Path) -> None:
    folder = converted(lines, "files")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.glob("*/*")):
            archive.write(file, Path("corpus", file.relative_to(folder)))


def crawl(lines: Path, path: Path, kind: str, media: str, content_of: Callable[[str], str]) -> None:
    """As Common Crawl packs it, with a gzip stream for each record. A page's host is its label."""

    def records() -> Iterator[bytes]:
        for number, (label, text) in enumerate(documents_of(lines)):
            content = content_of(text).encode()
            header = [
                "WARC/1.0",
                f"WARC-Type: {kind}",
                f"WARC-Target-URI: https://{label}/page/{number}",
                "WARC-Date: 2026-05-18T01:58:10Z",
                f"WARC-Record-ID: <urn:uuid:00000000-0000-0000-0000-{number:012}>",
                f"Content-Type: {media}",
                f"Content-Length: {len(content)}",
            ]
            yield "\r\n".join([*header, "", ""]).encode() + content + b"\r\n\r\n"

    with open(path, "wb") as file:
        file.writelines(gzip.compress(record, 6, mtime=0) for record in records())


def response(text: str) -> str:
    """A paragraph for each sentence, and the first word of each as a link."""
    sentences = (escape(each, False).partition(" ") for each in re.split(r"(?<=\.) |(?<=。)", text))
    page = PAGE.format("".join(f'<p><a href="#top">{first}</a> {rest}</p>\n' for first, _, rest in sentences))
    return f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=UTF-8\r\nServer: nginx\r\n\r\n{page}"


WRITERS: dict[str, Callable[[Path, Path], object]] = {
    "ids.jsonl": numbered,
    "json": array,
    "csv": lambda lines, path: pyarrow.csv.write_csv(pyarrow.json.read_json(lines), path),
    "parquet": lambda lines, path: pyarrow.parquet.write_table(pyarrow.json.read_json(lines), path),
    "fasttext": fasttext,
    "lines": plain_lines,
    "xml": xml,
    "files": files,
    "tar.gz": tar,
    "zip": zipped,
    "wet.gz": lambda lines, path: crawl(lines, path, "conversion", "text/plain", str),
    "warc.gz": lambda lines, path: crawl(
        lines, path, "response", "application/http; msgtype=response", response
    ),
}


def converted(lines: Path, suffix: str) -> Path:
    """`suffix` is a key of WRITERS."""

    def write(path: Path) -> None:
        shutil.rmtree(path, ignore_errors=True)
        WRITERS[suffix](lines, path)

    return cached(f"{lines.stem}.{suffix}", write)
