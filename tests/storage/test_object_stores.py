"""Reading from an S3 server and from the web, and what happens when they fail."""

import gzip
import json
import re
import shutil
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import termsift
from termsift.errors import without_secrets
from termsift.storage import globs
from termsift.storage.file_system import Entry
from termsift.storage.stores.credentials import options_for
from tests import reference
from tests.object_store import ENDPOINT, PLAIN_SITE, SECRET_KEY, finished
from tests.support import PETS, TERMSIFT, output_of, parse_scores, random_corpus, rows_of, write, write_jsonl

# The command line, with small blocks and without the pauses between tries.
HURRIED = [
    sys.executable,
    "-c",
    "from termsift.storage.stores import client, remote_file; from termsift.cli import main; "
    "client.PAUSES[:] = [0] * len(client.PAUSES); remote_file.BLOCK = 1024; main()",
]


def line_of(result, status):
    assert (result.returncode, result.stdout) == (status, b""), result.stderr
    [line] = result.stderr.decode().splitlines()
    return line


def test_every_file_that_a_command_takes_may_be_in_a_bucket(bucket, pets):
    write("stop.txt", "the\n")
    write("links.txt", "a b\nb c\n")
    write("nodes.txt", "id\na\nd\n")
    for name in (pets, "stop.txt", "links.txt", "nodes.txt"):
        bucket.upload(name)
    script = """if True:
        import json, sys, termsift
        at = (sys.argv[1] + "/{}").format
        termsift.count(at("pets.jsonl"), at("table"), stop_words=at("stop.txt"), parts=at("kept"))
        termsift.merge([at("table")], at("copy"))
        termsift.select(at("copy"), top=4, output=at("terms.parquet"))
        termsift.reduce(at("copy"), method="cluster", top=2, output=at("clusters.parquet"))
        termsift.train(at("pets.jsonl"), at("model"))
        termsift.sweep(at("pets.jsonl"), at("pets.jsonl"), top=2, output=at("sweep.tsv"))
        termsift.report(at("pets.jsonl"), at("page.html"), sweep=at("sweep.tsv"))
        termsift.matrix(at("pets.jsonl"), vocabulary=at("terms.parquet"), output=at("terms.svmlight"))
        termsift.matrix(at("pets.jsonl"), reduction=at("clusters.parquet"), output=at("clusters.svmlight"))
        termsift.predict(at("model"), at("pets.jsonl"), output=at("classes.csv"))
        termsift.pagerank(at("links.txt"), nodes=at("nodes.txt"), teleport=at("nodes.txt"), output=at("ranks.tsv"))
        termsift.open(at("table")).score(output=at("scores.tsv/"))
    """
    for place in (bucket.uri, "."):
        result = finished(bucket.start(sys.executable, "-c", script, place))
        assert result.returncode == 0, result.stderr.decode()
    outputs = ["page.html", "terms.svmlight", "clusters.svmlight", "classes.csv", "ranks.tsv"]
    for name in [*outputs, "scores.tsv/part-00000.tsv", "copy/part-00000.parquet", "table/_termsift.json"]:
        assert bucket.get(name) == Path(name).read_bytes(), name
    assert not [key for key in bucket.listing() if ".termsift-" in key or "pending" in key]
    assert not [key for key in bucket.listing() if SECRET_KEY.encode() in bucket.get(key)]


def test_a_list_of_files_with_a_prefix(bucket):
    documents = random_corpus(1, 60)
    for number in range(30):
        lines = write_jsonl("draft", documents[2 * number : 2 * number + 2]).read_bytes()
        bucket.put(f"crawl/day=1/{number}.jsonl.gz", gzip.compress(lines))
    bucket.put("crawl/day=1/unlisted.jsonl", b"not even JSON")
    paths = "\ufeff" + "".join(f"crawl/day=1/{number}.jsonl.gz\r\n\r\n" for number in range(30))
    listing = bucket.put("wet.paths.gz", gzip.compress(paths.encode()))
    s3a = bucket.uri.replace("s3:", "s3a:")
    assert parse_scores(
        bucket.output_of("score", "--files-from", listing, "--prefix", s3a)
    ) == reference.score(documents)
    write("gone.txt", "crawl/day=1/0.jsonl.gz\ncrawl/gone.jsonl\n")
    assert "gone.jsonl: no such file" in line_of(
        bucket.run("score", "--files-from", "gone.txt", "--prefix", s3a), 1
    )


def test_one_object_under_two_schemes_is_read_once(bucket, pets):
    uri = bucket.upload(pets)
    assert bucket.output_of("score", uri, uri.replace("s3:", "s3a:")) == output_of("score", pets)


def test_only_the_wanted_columns_of_parquet_are_fetched(bucket):
    documents = [(labels[0], text) for labels, text in random_corpus(2, 400) if labels]
    labels, texts = zip(*documents, strict=True)
    rows = pa.table(
        {"html": [f"{number} " * 4000 for number in range(len(texts))], "label": labels, "text": texts}
    )
    pq.write_table(rows, "wide.parquet", row_group_size=100, compression="none", write_statistics=False)
    assert bucket.output_of("score", bucket.upload("wide.parquet")) == output_of("score", "wide.parquet")
    ranges = re.findall(r"GET \S+ bytes=(\d+)-(\d+)", "\n".join(bucket.store.requests()))
    assert (
        0 < sum(int(last) - int(first) for first, last in ranges) < Path("wide.parquet").stat().st_size / 10
    )


def test_a_lake_table_in_a_bucket_is_refused(bucket):
    pq.write_table(pa.table({"label": ["a"], "text": ["b"]}), "part.parquet")
    bucket.put("lake/day=1/part.parquet", Path("part.parquet").read_bytes())
    bucket.put("lake/_delta_log/0.json", b"{}")
    assert "a table of Delta" in line_of(bucket.run("score", f"{bucket.uri}/lake/day=*/*.parquet"), 1)


def test_what_is_missing_or_refused_is_named(bucket, pets):
    uri = bucket.upload(pets)
    assert "the bucket s3://nowhere does not exist" in line_of(bucket.run("score", "s3://nowhere/a.jsonl"), 1)
    assert "the bucket s3://nowhere does not exist" in line_of(
        bucket.run("count", pets, "-o", "s3://nowhere/t"), 1
    )
    assert "no such file" in line_of(bucket.run("score", f"{bucket.uri}/other.jsonl"), 1)
    assert "access is denied" in line_of(bucket.run("score", uri, AWS_ACCESS_KEY_ID="OTHER"), 1)
    assert "hunter2" not in line_of(bucket.run("score", f"s3://key:hunter2@{bucket.name}/pets.jsonl"), 1)
    bucket.store.faults(share=1, of="^PUT", kinds=["deny"])
    bucket.store.forget_requests()
    assert f"cannot write {bucket.uri}/t: access is denied" in line_of(
        bucket.run("count", uri, "-o", f"{bucket.uri}/t"), 1
    )
    assert not [request for request in bucket.store.requests() if "bytes=" in request]


@pytest.mark.parametrize("kind", ["drop", "cut", "throttle"])
def test_a_fault_that_lasts_asks_for_a_retry(bucket, pets, kind):
    uri = bucket.upload(pets)
    bucket.store.faults(share=1, of="^GET.*bytes=", kinds=[kind])
    line = line_of(finished(bucket.start(*HURRIED, "score", uri, "--summary", "run.json")), 75)
    assert re.fullmatch(f"termsift: cannot read {uri}: .*; it was tried 9 times", line)
    assert json.loads(Path("run.json").read_text())["outcome"] == "retry"


def test_many_blocks_through_faults_give_the_whole_count(bucket):
    documents = random_corpus(3, 600)
    uri = bucket.upload(write_jsonl("a.jsonl", documents))
    bucket.store.faults(share=0.2)
    result = finished(bucket.start(*HURRIED, "score", uri, "--top", "all"))
    assert parse_scores(result.stdout) == reference.score(documents, top="all"), result.stderr
    assert {request.split()[0] for request in bucket.store.requests()} == {"none", "drop", "cut", "throttle"}


@pytest.mark.parametrize(
    "new", [bytes.upper, lambda old: old[:100], lambda old: old * 2], ids=["same", "less", "more"]
)
def test_an_object_that_changes_in_mid_read(bucket, new):
    content = write_jsonl("a.jsonl", random_corpus(4, 200)).read_bytes()
    uri = bucket.put("a.jsonl", content)
    bucket.store.faults(share=1, of="bytes=4096-", kinds=["hold"])
    process = bucket.start(*HURRIED, "score", uri)
    bucket.store.wait_for("hold", process)
    bucket.put("a.jsonl", new(content))
    bucket.store.faults()
    assert f"{uri} changed while it was read" in line_of(finished(process), 75)


class TestTheWeb:
    def test_ranges_through_faults_and_a_signed_address(self, bucket):
        documents = random_corpus(5, 300)
        bucket.put("public/a.jsonl.gz", gzip.compress(write_jsonl("a.jsonl", documents).read_bytes()))
        address = f"{ENDPOINT}/{bucket.name}/public/a.jsonl.gz?token=hunter2"
        bucket.store.faults(share=0.2)
        result = finished(bucket.start(*HURRIED, "count", address, "-o", "table", "--summary", "run.json"))
        assert result.returncode == 0, result.stderr
        assert rows_of(termsift.score("table")) == reference.score(documents)
        assert sum("bytes=" in request for request in bucket.store.requests()) > 3
        assert not [
            path for path in [Path("run.json"), *Path("table").iterdir()] if b"hunter2" in path.read_bytes()
        ]

        bucket.store.faults()
        bucket.put("public/bad.jsonl", b"bad\n")
        for path, cause in [("public/bad", "line 1"), ("public/gone", "no such file"), ("private", "denied")]:
            line = line_of(bucket.run("score", f"{ENDPOINT}/{bucket.name}/{path}.jsonl?token=hunter2"), 1)
            assert cause in line
            assert "hunter2" not in line

    def test_a_server_without_ranges(self, bucket, pets):
        shutil.copy(pets, bucket.store.site)
        result = finished(bucket.start(*TERMSIFT, "score", f"{PLAIN_SITE}/pets.jsonl"))
        assert parse_scores(result.stdout) == reference.score(PETS), result.stderr
        assert "can only be read" in line_of(bucket.run("score", pets, "-o", f"{PLAIN_SITE}/out.tsv"), 1)


def test_any_file_system_of_fsspec(pets):
    import fsspec

    fsspec.filesystem("memory").pipe(
        {"/top/corpus/a/pets.jsonl": pets.read_bytes(), "/top/corpus/_SUCCESS": b""}
    )
    table = termsift.count("memory://top/corpus", "memory://top/table")
    assert rows_of(table.score()) == reference.score(PETS)
    assert termsift.score("memory://top/**/*.jsonl") == table.score()


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("*/x.txt", "a/x.txt b/x.txt"),
        ("a/*", "a/c a/x.txt"),
        ("**/x.txt", "a/c/x.txt a/x.txt b/x.txt x.txt"),
        ("a/**", "a/c/x.txt a/x.txt"),
        ("{a/c,b}/?.tx[t]", "a/c/x.txt b/x.txt"),
    ],
)
def test_globs(pattern, found):
    paths = ["a", "a/.hidden", "a/c", "a/c/x.txt", "a/x.txt", "b", "b/x.txt", "x.txt"]
    entries = [Entry(f"s3://top/{path}", "." not in path, 1) for path in paths]

    def listed(folders, recursive):
        below = ((entry, entry.path.removeprefix(f"{folder}/")) for folder in folders for entry in entries)
        return [entry for entry, rest in below if rest != entry.path and (recursive or "/" not in rest)]

    matches = [
        entry for each in globs.alternatives(f"s3://top/{pattern}") for entry in globs.matches(each, listed)
    ]
    assert sorted(entry.path.removeprefix("s3://top/") for entry in matches) == found.split()


def test_a_sessions_settings_win_over_the_environment(monkeypatch):
    for name, value in {"ACCESS_KEY_ID": "a", "SECRET_ACCESS_KEY": "b", "SESSION_TOKEN": "c"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1/")
    monkeypatch.setenv("AWS_REGION", "there")
    of_environment = {"scheme": "http", "endpoint_override": "127.0.0.1:1", "region": "there"}
    keys = {"access_key": "a", "secret_key": "b", "session_token": "c"}
    assert options_for("s3://one", {"fs.s3a.endpoint": "s3.amazonaws.com"}) == of_environment | keys
    settings = {"fs.s3a.access.key": "d", "fs.s3a.secret.key": "e", "fs.s3a.bucket.two.secret.key": "f"}
    assert options_for("s3a://one", settings) == of_environment | {"access_key": "d", "secret_key": "e"}
    assert options_for("s3a://two", settings)["secret_key"] == "f"


def test_messages_lose_secrets_and_keep_the_users_data():
    assert without_secrets("https://token@host/a.gz?sig=1, line 2: bad") == "https://host/a.gz, line 2: bad"
    assert without_secrets("cannot read ftp://me:secret@host/a") == "cannot read ftp://host/a"
    for kept in ("the node 'http://host/?page=2' is unknown", "abfs://box@account/a", "hdfs://host:9000/a?"):
        assert without_secrets(kept) == kept


def test_a_missing_partition_is_no_class_and_local_glob(bucket, pets):
    bucket.upload(write("logs/other.txt", ""))
    for pattern in (f"{bucket.uri}/logs/day=*.jsonl", "logs/day=*.jsonl", f"{bucket.uri}/{{logs,gone}}"):
        assert "no such file or folder" in line_of(bucket.run("score", pattern), 1)


def test_an_object_with_the_name_of_a_folder_hides_nothing(bucket, pets):
    for key, content in {
        "c/d1": b"",
        "c/d1/x.jsonl": pets.read_bytes(),
        "c/d2/x.jsonl": pets.read_bytes(),
    }.items():
        bucket.put(key, content)
    for paths in (["c"], ["c/*"], ["c/d1", "c/d2/"]):
        found = bucket.output_of("score", *(f"{bucket.uri}/{path}" for path in paths), "--format", "jsonl")
        assert parse_scores(found) == reference.score(PETS * 2)
    assert "two slashes in a row" in line_of(bucket.run("score", f"{bucket.uri}/c//d1"), 1)
