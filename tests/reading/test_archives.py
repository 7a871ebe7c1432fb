"""Tar and zip files give what the folders that they unpack to give."""

import gzip
import io
import shutil
import subprocess
import tarfile
import zipfile

import pytest

import termsift
from tests.formats import in_every_format
from tests.support import PETS, random_corpus, refusal, summary_of, terms_by_class, write, write_jsonl

LONG = "a-long-name-" * 7


def pack(folder, name):
    if name.lower().endswith(".zip"):
        return shutil.move(shutil.make_archive("draft", "zip", base_dir=folder), name)
    kind = {"gnu": tarfile.GNU_FORMAT, "ustar": tarfile.USTAR_FORMAT}.get(
        name.partition(".")[0], tarfile.PAX_FORMAT
    )
    compression = {"tar": "", "tgz": "gz"}.get(suffix := name.rpartition(".")[2], suffix)
    with tarfile.open(name, f"w:{compression}", format=kind) as archive:
        archive.add(folder)
    return name


@pytest.fixture
def folder():
    for number, ([label], text) in enumerate(PETS):
        write(f"pets/{label}/{LONG}/{LONG}é{number}.txt", text)
    write("pets/dogs/packed.txt.gz", gzip.compress(b"howls"))
    write("pets/dogs/large.txt", "woof " * 300_000)
    write("pets/cats/empty.txt", "")
    for litter in ("README", "cats/.DS_Store", "__MACOSX/cats/._0.txt"):
        write(f"pets/{litter}", "litter")
    return "pets"


@pytest.mark.parametrize("name", ["a.tar", "gnu.tar.gz", "ustar.tgz", "a.tar.xz", "a.tar.bz2", "a.ZIP"])
def test_a_folder_per_class(folder, name):
    assert terms_by_class(pack(folder, name)) == terms_by_class(folder)
    assert f"passed over 1 file in no class folder: '{name}/pets/README'" in summary_of("score", name)


def test_as_the_tar_command_packs_it(folder):
    subprocess.run(["tar", "-czf", "a.tar.gz", "-C", folder, "."], check=True)
    assert terms_by_class("a.tar.gz") == terms_by_class(folder)


@pytest.mark.parametrize("name", ["a.tar.gz", "a.zip"])
def test_records_in_every_format(name):
    folder = in_every_format([(labels[0], text) for labels, text in random_corpus(71) if labels])
    write_jsonl(f"{folder}/deep/more.jsonl", PETS)
    assert terms_by_class(pack(folder, name), record="doc") == terms_by_class(folder, record="doc")
    assert terms_by_class(name, record="doc", label_from="file") == terms_by_class(
        folder, record="doc", label_from="file"
    )


def test_names_paths_within_and_folders_of_archives(folder):
    expected = terms_by_class(folder)
    pack(folder, "a.zip")
    assert terms_by_class(["a.zip/pets/cats/" + LONG, "dogs=a.zip/pets/dogs"]) == {
        LONG: expected["cats"],
        "dogs": expected["dogs"],
    }
    assert "a.zip has no file or folder 'pets/birds'" in refusal(termsift.score, "a.zip/pets/birds")
    for label in ("cats", "dogs"):
        with zipfile.ZipFile(write(f"shards/{label}.zip", ""), "w") as archive:
            archive.writestr("1.txt", label)
    assert (
        terms_by_class("shards")
        == terms_by_class("shards", label_from="folder")
        == {"cats": {"cats": 1}, "dogs": {"dogs": 1}}
    )
    assert termsift.count("a.zip", limit=3).documents == 3


def test_names_in_utf8_that_a_zip_file_does_not_mark():
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w") as archive:
        archive.writestr("caf??/1.txt", "milk")
        archive.writestr("tea\\1.txt", "leaf")
    path = write("a.zip", sink.getvalue().replace(b"caf??", "café".encode()))
    assert terms_by_class(path) == {"café": {"milk": 1}, "tea": {"leaf": 1}}
    write(path, sink.getvalue().replace(b"caf??", "a体育".encode("gbk")))
    assert set(terms_by_class(path, encoding="gbk")) == {"a体育", "tea"}


def test_nothing_is_counted_twice_or_in_the_place_of_another(folder):
    pack(folder, "a.zip")
    assert "lies within another input" in refusal(termsift.score, ["a.zip", "a.zip/pets/./cats"])
    assert termsift.count(["c=a.zip/pets/cats", "c=a.zip/./pets/cats/"]).documents == 3
    for label, documents in (("cats", 3), ("dogs", 4)):
        assert termsift.count(f"c=a.zip/pets/{label}", label, parts="kept").documents == documents
    shutil.copy("a.zip", "pets/cats")
    assert "a.zip lies among other files" in refusal(termsift.score, "pets")


def test_archives_in_class_folders():
    for label in ("cats", "dogs"):
        with zipfile.ZipFile(write(f"pets/{label}/more.zip", ""), "w") as archive:
            archive.writestr("texts/1.txt", label)
    assert terms_by_class("pets") == {"cats": {"cats": 1}, "dogs": {"dogs": 1}}


def test_the_last_of_one_name_counts_and_joined_archives_are_read_whole():
    def tar_of(**texts):
        sink = io.BytesIO()
        with tarfile.open(fileobj=sink, mode="w") as archive:
            for name, text in texts.items():
                member = tarfile.TarInfo(f"{name}/1.txt")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text))
        return sink.getvalue()

    path = write("a.tar", tar_of(a=b"old", b=b"kept") + tar_of(a=b"new"))
    assert terms_by_class(path) == {"a": {"new": 1}, "b": {"kept": 1}}


@pytest.mark.parametrize("name", ["a.tar", "a.tar.gz", "a.zip"])
def test_a_cut_off_archive_is_an_error(folder, name):
    with open(pack(folder, name), "rb") as file:
        whole = file.read()
    for content in (whole[: len(whole) // 1024 * 512], b"no archive at all" * 99):
        assert "cut off" in refusal(termsift.score, write(name, content))


def test_what_an_archive_cannot_stand_for(folder, tmp_path):
    assert "is for records" in refusal(termsift.score, pack(folder, "a.zip"), text_field="body")
    (tmp_path / "pets/cats/link.txt").symlink_to("empty.txt")
    assert "link.txt is a link" in refusal(termsift.score, pack(folder, "a.tar"))
    shutil.move("a.zip", write("outer/a.zip", ""))
    assert "an archive within an archive" in refusal(termsift.score, pack("outer", "b.zip"))
    write("lake/_delta_log/0.json", "{}")
    assert "Delta" in refusal(termsift.score, pack("lake", "c.tar"))


def test_20_newsgroups_as_it_is_published(shared, newsgroups):
    packed = f"{shared}/data/20news-bydate.tar.gz/20news-bydate-train"
    assert termsift.score(packed, encoding="latin-1") == termsift.score(
        newsgroups / "20news-bydate-train", encoding="latin-1"
    )
