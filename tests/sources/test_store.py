"""The download mechanism, against a server that misbehaves."""

import errno
import fcntl
import hashlib
import json
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, replace
from pathlib import Path

import pytest

from omicweave.errors import InputError
from omicweave.sources.checks import WrongFile
from omicweave.sources.http.client import DownloadError
from omicweave.sources.http.store import Store
from omicweave.sources.http.transfer import Remote
from omicweave.sources.receipt import Receipt
from standins.server import md5

CONTENT = random.Random(0).randbytes(400_000)
SETTINGS = {"name": "test", "parallel": 3, "attempts": 4, "first_wait": 0}


class ListStore(Store):
    """Takes and gives files as lists."""

    def __init__(self, folder, mirror, settings, study="study"):
        super().__init__(folder, mirror, settings, Path(study, "receipt.json"))

    def fetch(self, remotes):
        return list(super().fetch({remote.url: remote for remote in remotes}).values())


@pytest.fixture(params=[errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def no_locks(request, monkeypatch):
    def flock(*_):
        raise OSError(request.param, "no locks")

    monkeypatch.setattr(fcntl, "flock", flock)


@pytest.fixture
def store(tmp_path):
    return ListStore(tmp_path / "store", None, SETTINGS)


def publish(server, name="a.bin", *, stated=True):
    server.files[f"/{name}"] = CONTENT
    known = {"size": len(CONTENT), "md5": md5(CONTENT)} if stated else {}
    return Remote(f"{server.url}/{name}", ("set", name), **known)


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def starts_of_ranges(server):
    return [start for _, start in server.asked if start]


def record_waits(store):
    waits = []
    store.client.cancelled.wait = waits.append
    return waits


@pytest.mark.parametrize("fault", [408, 429, 500, 503, "reset", "truncated", "corrupt"])
def test_a_passing_fault_is_outlasted(server, store, fault):
    server.faults["/a.bin"] = [fault] * 3
    (path,) = store.fetch([publish(server)])
    assert path.read_bytes() == CONTENT
    assert server.asked.count(("/a.bin", 0)) == (2 if fault == "truncated" else 4)
    assert files_in(store.folder) == ["a.bin"]


def test_waits_double_and_heed_the_server(server, tmp_path):
    store = ListStore(tmp_path, None, SETTINGS | {"first_wait": 1, "attempts": 6})
    waits = record_waits(store)
    server.retry_after, server.faults["/a.bin"] = 3, ["corrupt", 429, 503, "reset"]
    store.fetch([publish(server)])
    assert waits == [1, 3, 4, 8]


@pytest.mark.parametrize(
    ("asked", "wait"), [("soon", 1), (9999, 300), ("Fri, 01 Jan 2100 00:00:00 GMT", 300)]
)
def test_no_retry_after_stalls_a_download(server, tmp_path, asked, wait):
    store = ListStore(tmp_path, None, SETTINGS | {"first_wait": 1})
    waits = record_waits(store)
    server.retry_after, server.faults["/a.bin"] = asked, [429]
    store.fetch([publish(server)])
    assert waits == [wait]


@pytest.mark.parametrize("stated", [True, False])
def test_a_broken_transfer_is_continued_for_as_long_as_it_advances(server, store, stated):
    server.faults["/a.bin"], server.range_faults = ["truncated"], ["truncated"] * 5
    (path,) = store.fetch([publish(server, stated=stated)])
    assert path.read_bytes() == CONTENT
    assert starts_of_ranges(server) == [400_000 - 400_000 // 2**half for half in range(1, 7)]


@pytest.mark.parametrize("stated", [True, False])
@pytest.mark.parametrize("refusal", [400, 403, 416, 500, 501, "reset", "ignored", "misplaced"])
def test_a_refused_range_starts_the_file_again(server, store, refusal, stated):
    server.faults["/a.bin"], server.range_faults = ["truncated"], [refusal] * 99
    assert store.fetch([publish(server, stated=stated)])[0].read_bytes() == CONTENT
    assert starts_of_ranges(server) == [200_000]


@pytest.mark.parametrize("busy", [429, 503])
def test_a_busy_server_costs_no_bytes(server, store, busy):
    server.faults["/a.bin"], server.range_faults = ["truncated", None, busy], [busy]
    assert store.fetch([publish(server)])[0].read_bytes() == CONTENT
    assert starts_of_ranges(server) == [200_000, 200_000]


def test_a_server_without_ranges_that_always_breaks_off_is_given_up(server, store):
    server.faults["/a.bin"], server.range_faults = ["truncated"] * 99, [416] * 99
    with pytest.raises(DownloadError, match="failed 4 times"):
        store.fetch([publish(server)])


def leave_half(server, store, remote):
    server.faults["/a.bin"] = ["truncated", 404]
    with pytest.raises(DownloadError):
        store.fetch([remote])


def test_a_file_that_shrank_on_the_server_is_started_again(server, store):
    leave_half(server, store, remote := publish(server, stated=False))
    server.files["/a.bin"] = b"short"
    assert store.fetch([remote])[0].read_bytes() == b"short"


@pytest.mark.parametrize("stated", [True, False])
def test_half_a_file_of_release_0_1_0_is_continued(server, store, stated):
    remote = publish(server, stated=stated)
    partial = store.folder / "set" / f".partial-{hashlib.sha256(remote.url.encode()).hexdigest()[:8]}.a.bin"
    partial.parent.mkdir(parents=True)
    partial.write_bytes(CONTENT[:1234])
    assert store.fetch([remote])[0].read_bytes() == CONTENT
    assert (starts_of_ranges(server), files_in(store.folder)) == ([1234], ["a.bin"])


def test_a_later_run_continues_without_locks(server, store, no_locks):
    leave_half(server, store, remote := publish(server))
    assert ListStore(store.folder, None, SETTINGS).fetch([remote])[0].read_bytes() == CONTENT
    assert (starts_of_ranges(server), files_in(store.folder)) == ([200_000], ["a.bin"])


def test_studies_download_side_by_side_without_locks(server, tmp_path, no_locks):
    together = threading.Barrier(3, timeout=30)
    remote = replace(
        publish(server), check=lambda path: path.name == "a.bin" or time.sleep(together.wait() / 10)
    )
    with ThreadPoolExecutor(3) as pool:
        paths = list(
            pool.map(lambda study: ListStore(tmp_path, None, SETTINGS, study).fetch([remote]), "abc")
        )
    assert {path.read_bytes() for (path,) in paths} == {CONTENT}
    assert (len(server.asked), files_in(tmp_path)) == (3, ["a.bin"])


@pytest.mark.parametrize("is_mirror_too", [False, True])
def test_a_users_files_in_the_store_are_never_lost(server, tmp_path, is_mirror_too):
    remote, folder = publish(server), tmp_path / "set"
    folder.mkdir()
    for content in ("first", "second"):
        (folder / "a.bin").write_text(content)
        ListStore(tmp_path, tmp_path if is_mirror_too else None, SETTINGS).fetch([remote])
    kept = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert kept == {"a.bin": CONTENT, "a.bin.rejected": b"first", "a.bin.rejected1": b"second"}


def test_a_users_file_stays_in_place_if_the_download_fails(server, store):
    store.folder.mkdir()
    (store.folder / "a.bin").write_text("mine")
    with pytest.raises(DownloadError, match="404"):
        store.fetch([Remote(f"{server.url}/a.bin", ("a.bin",), size=9)])
    assert (store.folder / "a.bin").read_text() == "mine"


def test_a_folder_or_a_link_in_a_files_place_is_kept(server, store):
    (store.folder / "set" / "a.bin" / "mine").mkdir(parents=True)
    (store.folder / "set" / "b.bin").symlink_to("unmounted")
    assert {path.read_bytes() for path in store.fetch([publish(server), publish(server, "b.bin")])} == {
        CONTENT
    }
    assert (store.folder / "set" / "a.bin.rejected" / "mine").is_dir()
    assert (store.folder / "set" / "b.bin.rejected").readlink() == Path("unmounted")


def test_a_file_that_is_always_wrong_fails_and_leaves_nothing(server, store):
    server.faults["/a.bin"] = ["corrupt"] * 9
    with pytest.raises(DownloadError, match=f"a.bin failed 4 times.*instead of {md5(CONTENT)}"):
        store.fetch([publish(server)])
    assert files_in(store.folder) == []


def test_a_file_longer_than_stated_is_refused(server, store):
    server.files["/a.bin"] = CONTENT
    with pytest.raises(DownloadError, match="bytes instead of 10"):
        store.fetch([Remote(f"{server.url}/a.bin", ("a.bin",), size=10)])


@pytest.mark.parametrize("status", [403, 404])
def test_a_lasting_refusal_is_not_repeated(server, store, status):
    server.faults["/a.bin"] = [status]
    with pytest.raises(DownloadError, match=f"a.bin answered HTTP {status}"):
        store.fetch([publish(server)])
    assert len(server.asked) == 1


def test_an_unreachable_host_fails_at_once_with_the_remedy(nowhere, tmp_path):
    store = ListStore(tmp_path, None, SETTINGS | {"attempts": 50, "parallel": 1})
    waits = record_waits(store)
    with pytest.raises(DownloadError) as caught:
        store.fetch([Remote(f"{nowhere}/{number}.bin", (f"{number}.bin",)) for number in range(100)])
    assert len(waits) == 1
    for part in (
        f"{nowhere}/0.bin cannot be reached (Connection refused)",
        "88 more",
        "--config mirror=FOLDER",
    ):
        assert part in str(caught.value)


def test_a_file_of_the_wrong_layout_never_enters_the_store(server, store):
    def check(path):
        raise WrongFile(f"it starts with {path.read_text()[:6]}")

    server.files["/a.bin"] = b"<html>Please log in</html>"
    with pytest.raises(DownloadError, match=r"a\.bin is not the expected file: it starts with <html>"):
        store.fetch([Remote(f"{server.url}/a.bin", ("a.bin",), check=check)])
    assert files_in(store.folder) == []


def test_files_come_several_at_a_time(server, store):
    together = threading.Barrier(3, timeout=30)
    server.files |= {f"/{number}": b"x" for number in range(3)}
    remotes = [
        Remote(f"{server.url}{name}", (name[1:],), check=lambda _: together.wait()) for name in server.files
    ]
    assert [path.name for path in store.fetch(remotes)] == ["0", "1", "2"]


def test_the_mirror_is_searched_by_name_and_checksum(server, tmp_path):
    mirror = tmp_path / "mirror"
    for place, content in {"1/a.bin": CONTENT[::-1], "2/deep/a.bin": CONTENT, "b.bin": CONTENT[::-1]}.items():
        (mirror / place).parent.mkdir(parents=True, exist_ok=True)
        (mirror / place).write_bytes(content)
    paths = ListStore(tmp_path / "store", mirror, SETTINGS).fetch([publish(server), publish(server, "b.bin")])
    assert paths == [mirror / "2/deep/a.bin", tmp_path / "store/set/b.bin"]
    assert server.asked == [("/b.bin", 0)]
    assert (mirror / "b.bin").read_bytes() == CONTENT[::-1]


def test_a_wrong_copy_in_the_mirror_is_named_when_the_host_is_away(nowhere, tmp_path):
    (tmp_path / "a.bin").write_bytes(b"other")
    with pytest.raises(DownloadError, match=r"not used, since .*a\.bin has the MD5"):
        ListStore(tmp_path / "store", tmp_path, SETTINGS).fetch(
            [Remote(nowhere, ("a.bin",), md5=md5(CONTENT))]
        )


def test_a_misspelt_mirror_is_refused(tmp_path):
    with pytest.raises(InputError, match="mirorr is not a folder"):
        ListStore(tmp_path, tmp_path / "mirorr", SETTINGS)


def test_only_a_damaged_file_is_fetched_again(server, store):
    remotes = [publish(server), publish(server, "b.bin")]
    store.fetch(remotes)[1].write_bytes(CONTENT[:-1])
    server.asked.clear()
    paths = ListStore(store.folder, None, SETTINGS).fetch(remotes)
    assert server.asked == [("/b.bin", 0)]
    assert paths[1].read_bytes() == CONTENT


def test_a_killed_run_is_continued_where_it_stopped(server, store):
    remotes = [publish(server), publish(server, "b.bin")]
    server.faults["/b.bin"] = ["stalled"]
    program = (
        f"import sys; sys.path = {sys.path}\n"
        "from pathlib import Path; from omicweave.sources.http.store import Remote, Store\n"
        f"store = Store(Path({str(store.folder)!r}), None, {SETTINGS | {'parallel': 1}}, Path('receipt'))\n"
        f"for fields in {[astuple(remote)[:4] for remote in remotes]}: store.fetch(dict(a=Remote(*fields)))"
    )
    with subprocess.Popen([sys.executable, "-c", program]) as process:
        while not any(path.stat().st_size for path in store.folder.glob("set/.partial*b.bin")):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert not (store.folder / "set" / "b.bin").exists()

    server.asked.clear()
    assert [path.read_bytes() for path in store.fetch(remotes)] == [CONTENT, CONTENT]
    assert {name for name, _ in server.asked} == {"/b.bin"}
    assert files_in(store.folder) == ["a.bin", "b.bin"]
    (start,) = starts_of_ranges(server)
    assert 0 < start <= len(CONTENT) // 2


def test_studies_that_want_the_same_file_fetch_it_once(server, tmp_path):
    remote = publish(server)
    with ThreadPoolExecutor(4) as pool:
        paths = list(pool.map(lambda _: ListStore(tmp_path, None, SETTINGS).fetch([remote])[0], range(4)))
    assert {path.read_bytes() for path in paths} == {CONTENT}
    assert len(server.asked) == 1
    assert files_in(tmp_path) == ["a.bin"]


@pytest.mark.parametrize("name", ["..", "../a", "/a", "a/b", "a\\b", "", ".partial-0.a", "a\n", "a" * 300])
def test_a_name_cannot_leave_its_folder(nowhere, name):
    with pytest.raises(InputError, match="not a plain file name"):
        Remote(nowhere, ("set", name))


def test_a_receipt_keeps_the_form_of_release_0_1_0(tmp_path):
    (file := tmp_path / "a").write_text("12345")
    receipt = Receipt({"key": file}, "hub")
    receipt.write(path := tmp_path / "receipt.json")
    assert json.loads(path.read_text()) == {"files": {"key": {"path": str(file), "bytes": 5}}, "notes": "hub"}
    assert Receipt.read(path) == receipt


def test_a_receipt_tells_when_a_file_has_gone(server, store, tmp_path):
    (path,) = store.fetch([publish(server)])
    Receipt({"a": path}).write(tmp_path / "receipt.json")
    path.unlink()
    with pytest.raises(InputError, match=r"a\.bin has gone.*Delete .*receipt\.json"):
        Receipt.read(tmp_path / "receipt.json")
