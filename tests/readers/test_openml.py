import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bagwise import InputError, read_data
from bagwise.readers import openml

ARFF = b"""@relation r
@attribute id numeric
@attribute class {2,1}
@attribute grade {3,1,2}
@attribute leak numeric
@data
1,1,1,0
2,2,2,1
"""
DESCRIPTION = "/api/v1/json/data/7"
SEARCH = "/api/v1/json/data/list/data_name/toy%20set/limit/2/data_version/3"


class Handler(BaseHTTPRequestHandler):
    """Gives each path's replies in turn, and repeats the last: bytes, a status or "stall".

    A status of 107 or 372 stands for 412 with that code of OpenML's.
    """

    def do_GET(self):
        self.server.asked.append(self.path)
        replies = self.server.replies.get(self.path, [372])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if reply == "stall":
            self.server.finished.wait(10)
            return
        failed = isinstance(reply, int)
        self.send_response({107: 412, 372: 412}.get(reply, reply) if failed else 200)
        self.end_headers()
        error = {"error": {"code": str(reply), "message": "Unknown dataset"}}
        self.wfile.write(json.dumps(error).encode() if failed else reply)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.address = f"http://127.0.0.1:{server.server_port}"
        about = {
            "url": f"{server.address}/toy.arff",
            "md5_checksum": hashlib.md5(ARFF).hexdigest(),
            "default_target_attribute": "class",
            "row_id_attribute": "id",
            "ignore_attribute": ["leak"],
        }
        description = json.dumps({"data_set_description": about}).encode()
        server.replies = {DESCRIPTION: [description], "/toy.arff": [ARFF]}
        server.asked, server.finished = [], threading.Event()
        monkeypatch.setenv("BAGWISE_OPENML_SERVER", server.address)
        monkeypatch.setenv("BAGWISE_DATA_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(openml, "RETRY_PAUSES", (0, 0))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.finished.set()
        server.shutdown()


def test_default_target_and_ignored_columns_are_honoured():
    X, y = read_data("openml:7")
    assert (list(X), list(X.grade.cat.categories)) == (["grade"], ["3", "1", "2"])
    assert (y.name, list(y.cat.categories)) == ("class", ["2", "1"])
    assert list(read_data("openml:7", target="grade")[0]) == ["class"]


def test_second_read_asks_nothing_and_a_damaged_cache_is_mended(server, tmp_path):
    read_data("openml:7")
    read_data("openml:7")
    assert server.asked == [DESCRIPTION, "/toy.arff"]
    for path in tmp_path.rglob("*.*"):
        path.write_bytes(path.read_bytes()[:-8])
    assert len(read_data("openml:7")[0]) == 2
    assert len(server.asked) == 4


def test_another_server_address_has_another_cache(server, monkeypatch):
    read_data("openml:7")
    monkeypatch.setenv("BAGWISE_OPENML_SERVER", server.address + "/mirror")
    with pytest.raises(InputError, match="mirror"):
        read_data("openml:7")


def test_passing_faults_are_retried(server):
    server.replies["/toy.arff"] = [503, ARFF[:-8], ARFF]
    assert len(read_data("openml:7")[0]) == 2


@pytest.mark.parametrize(
    ("reply", "message", "attempts"),
    [
        (500, "HTTP Error 500", 3),
        (ARFF + b"3,1,1,0\n", "MD5 checksum", 3),
        (107, "try again later", 3),
        (404, "HTTP Error 404", 1),
        (412, "Unknown dataset", 1),
    ],
    ids=["500", "checksum", "107", "404", "412"],
)
def test_lasting_fault_is_reported_and_caches_no_data(reply, message, attempts, server, tmp_path):
    server.replies["/toy.arff"] = [reply]
    with pytest.raises(InputError, match=message):
        read_data("openml:7")
    assert server.asked.count("/toy.arff") == attempts
    assert not list(tmp_path.rglob("*.arff"))


def test_stalled_server_times_out(server, monkeypatch):
    monkeypatch.setattr(openml, "TIMEOUT_SECONDS", 0.1)
    server.replies[DESCRIPTION] = ["stall"]
    with pytest.raises(InputError, match="timed out"):
        read_data("openml:7")


def test_reply_that_is_no_description_is_reported(server):
    server.replies[DESCRIPTION] = [b"<html>Please log in</html>"]
    with pytest.raises(InputError, match="not what OpenML sends"):
        read_data("openml:7")


def test_id_must_be_a_number(server):
    with pytest.raises(InputError, match="as in openml:31"):
        read_data("openml:iris")
    assert server.asked == []


@pytest.mark.parametrize("status", ["", "/status/deactivated"])
def test_set_is_found_by_name_and_version(status, server):
    server.replies[SEARCH + status] = [b'{"data": {"dataset": [{"did": "7"}]}}']
    assert openml.find_id("Toy set", 3) == 7
    with pytest.raises(InputError, match="no data set named 'Toy set' with version 4"):
        openml.find_id("Toy set", 4)


def test_overloaded_database_is_asked_again_and_is_no_empty_listing(server):
    server.replies[SEARCH] = [107, b'{"data": {"dataset": [{"did": "7"}]}}']
    assert openml.find_id("Toy set", 3) == 7
    server.replies[SEARCH.replace("toy", "other")] = [107]
    with pytest.raises(InputError, match="try again later"):
        openml.find_id("Other set", 3)
