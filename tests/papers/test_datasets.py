import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from bagwise import BagwiseWarning, InputError, read_data
from bagwise.papers.datasets import LIANG_SETS, load_sets


def arff(name):
    X, y = read_data(name)
    header = [f"@attribute {column} numeric" for column in X]
    header.append(f"@attribute class {{{','.join(y.cat.categories)}}}")
    rows = X.assign(y=y).to_csv(index=False, header=False)
    return "\n".join([f"@relation {name}", *header, "@data", rows]).encode()


@pytest.fixture
def openml(monkeypatch, tmp_path):
    """A server on loopback that has iris, and holds the same file under the name of wine."""
    pages = {"/iris.arff": arff("iris")}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in pages else 412)
            self.end_headers()
            self.wfile.write(pages.get(self.path, b'{"error": {"message": "No results"}}'))

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        checksum = hashlib.md5(pages["/iris.arff"]).hexdigest()
        about = {"url": f"{address}/iris.arff", "md5_checksum": checksum}
        pages["/api/v1/json/data/61"] = json.dumps({"data_set_description": about}).encode()
        for name in ("iris", "wine"):
            query = f"/api/v1/json/data/list/data_name/{name}/limit/2/data_version/1"
            pages[query] = b'{"data": {"dataset": [{"did": 61}]}}'
        monkeypatch.setenv("BAGWISE_OPENML_SERVER", address)
        monkeypatch.setenv("BAGWISE_DATA_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield
        server.shutdown()


def test_openml_sets_that_are_absent_or_misshapen_are_named_and_left_out(openml):
    with pytest.warns(BagwiseWarning, match="(wine|zoo) is left out"):
        tables, left_out = load_sets(["iris", "wine", "zoo"], None)
    assert {name: table.n_rows for name, table in tables.items()} == {"iris": 150}
    assert "150 rows, 4 predictors and 3 classes, not 178 rows" in left_out[0]
    assert "no data set named 'zoo'" in left_out[1]


def test_a_server_that_gives_nothing_is_soon_given_up(openml):
    with pytest.raises(InputError, match="try quick=True"):
        load_sets(["zoo", "vote", "glass", "iris"], None)


def test_a_folder_is_searched_at_any_depth(tmp_path):
    (tmp_path / "uci").mkdir()
    (tmp_path / "uci/wine.arff").write_bytes(arff("wine"))
    (tmp_path / "iris.arff").write_text("@relation broken\n@data\n1,2\n")
    with pytest.warns(BagwiseWarning, match="is left out"):
        tables, left_out = load_sets(["iris", "wine", "zoo"], tmp_path)
    assert (list(tables), [note.split()[0] for note in left_out]) == (["wine"], ["iris", "zoo"])


def test_a_folder_without_any_set_is_refused(run_cli, tmp_path):
    result = run_cli("reproduce", "fumera", "--data", tmp_path, "--out", tmp_path / "run", status=2)
    assert "No data set could be read" in result.stderr
    with pytest.raises(InputError, match="no folder"):
        load_sets(["iris"], tmp_path / "absent")


@pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")
def test_the_48_public_sets_have_their_expected_shapes(reference):
    tables, left_out = load_sets(LIANG_SETS, reference / "data")
    assert (len(tables), left_out) == (48, [])
