"""Data sets from an OpenML server, checked against their checksums and cached."""

import hashlib
import json
import os
import re
import time
from collections.abc import Callable
from dataclasses import replace
from http.client import HTTPException
from pathlib import Path
from typing import IO, Any, TypeVar
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen

from platformdirs import user_cache_path

from bagwise.errors import InputError, warn
from bagwise.files import replacing, write_text
from bagwise.readers import text
from bagwise.readers.arff import open_arff
from bagwise.readers.source import OpenedFile

DEFAULT_SERVER = "https://www.openml.org"
TIMEOUT_SECONDS = 30.0
RETRY_PAUSES = (1.0, 3.0)
_MOST_REPLY_BYTES = 10_000_000
_MOST_ERROR_BYTES = 10_000
_OPENML_ERROR = 412  # Its body has a code of OpenML's own.
_OVERLOADED, _NO_RESULTS = "107", "372"

_Result = TypeVar("_Result")


class _NoResults(InputError):
    """OpenML's reply that a listing is empty."""


def open_openml(identifier: str) -> OpenedFile:
    """Open the data set with this ID, with its own choice of target and of columns to ignore."""
    if not (identifier.isascii() and identifier.isdigit()):
        raise InputError(f"'openml:{identifier}' needs the data set's number, as in openml:31.")
    about = _ask(f"data/{int(identifier)}", _description)
    path = _cache() / f"{int(identifier)}.arff"
    if not path.exists() or _checksum(path) != about["md5_checksum"]:
        _fetch(about["url"], lambda reply: _save(reply, path, about["md5_checksum"]))
    if about.get("status") == "deactivated":
        warn(f"OpenML has deactivated data set {identifier}, which may mean that it has faults.")
    source = open_arff(text.TextFile.open(path, None))
    unwanted = [
        name
        for key in ("ignore_attribute", "row_id_attribute")
        for name in _names(about.get(key), source.names)
    ]
    targets = _names(about.get("default_target_attribute"), source.names)
    # Any further targets would give the first one away.
    return replace(source, target=next(iter(targets), None), ignored=(*unwanted, *targets[1:]))


def find_id(name: str, version: int) -> int:
    """The ID of the data set with this name and version."""
    query = f"data/list/data_name/{quote(name.lower(), safe='')}/limit/2/data_version/{version}"
    for status in ("", "/status/deactivated"):
        try:
            return _ask(query + status, lambda reply: int(reply["data"]["dataset"][0]["did"]))
        except _NoResults:
            continue
    raise InputError(f"OpenML has no data set named {name!r} with version {version}.")


def _server() -> str:
    return (os.environ.get("BAGWISE_OPENML_SERVER") or DEFAULT_SERVER).rstrip("/")


def _cache() -> Path:
    root = Path(os.environ.get("BAGWISE_DATA_CACHE") or user_cache_path("bagwise") / "data")
    folder = root / f"openml-{_digest(_server())}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _digest(words: str) -> str:
    return hashlib.sha256(words.encode()).hexdigest()[:16]


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _description(reply: Any) -> dict[str, Any]:
    about = reply["data_set_description"]
    return {**about, "url": str(about["url"]), "md5_checksum": str(about["md5_checksum"]).lower()}


def _names(listed: str | list[str] | None, known: list[str]) -> list[str]:
    """OpenML lists columns as a JSON list, or in one string with commas and perhaps quotes."""
    entries = [listed] if isinstance(listed, str) else listed or []
    parts = (part for each in entries for part in ([each] if each in known else each.split(",")))
    return [name for name in (part.strip(" \"'") for part in parts) if name in known]


def _ask(query: str, extract: Callable[[Any], _Result]) -> _Result:
    """Ask the JSON API, unless the cache holds a usable reply."""
    path, url = _cache() / f"{_digest(query)}.json", f"{_server()}/api/v1/json/{query}"
    try:
        return extract(json.loads(path.read_bytes()))
    except (OSError, ValueError, LookupError, TypeError):
        body = _fetch(url, lambda reply: reply.read(_MOST_REPLY_BYTES))
    try:
        result = extract(reply := json.loads(body))
    except (ValueError, LookupError, TypeError):
        raise InputError(f"The reply from {url} is not what OpenML sends.") from None
    write_text(path, json.dumps(reply))
    return result


def _save(reply: IO[bytes], path: Path, checksum: str) -> None:
    with replacing(path) as scratch:
        with scratch.open("wb") as file:
            while chunk := reply.read(1 << 20):
                file.write(chunk)
                text.check_bytes(f"openml:{path.stem}", file.tell())
        if _checksum(scratch) != checksum:
            raise HTTPException("the file does not match its MD5 checksum")


def _fetch(url: str, consume: Callable[[IO[bytes]], _Result]) -> _Result:
    if not url.startswith(("http://", "https://")):
        raise InputError(f"{url!r} is not an http or https address.")
    for pause in (0, *RETRY_PAUSES):
        time.sleep(pause)
        try:
            with urlopen(url, timeout=TIMEOUT_SECONDS) as reply:
                return consume(reply)
        except HTTPError as error:
            with error:
                code, fault = _reason(error) if error.code == _OPENML_ERROR else ("", str(error))
            if error.code == _OPENML_ERROR and code != _OVERLOADED:
                kind = _NoResults if code in (_NO_RESULTS, "") else InputError
                raise kind(f"OpenML refuses {url}: {fault}.") from None
            if error.code < 500 and error.code not in (408, _OPENML_ERROR, 429):
                break
        except (OSError, HTTPException) as error:
            fault = str(getattr(error, "reason", error))
    raise InputError(f"Could not fetch {url}: {fault}. Check the connection, or try again later.")


def _reason(error: HTTPError) -> tuple[str, str]:
    """OpenML's code and message, which it sends as JSON or, for a download, as XML."""
    try:
        body = error.read(_MOST_ERROR_BYTES).decode(errors="replace")
    except (OSError, HTTPException):
        body = ""
    code = re.search(r'code(?:"\s*:\s*"?|>)([0-9]+)', body)
    message = re.search(r'message(?:"\s*:\s*"|>)([^"<]*)', body)
    return code[1] if code else "", repr(message[1]) if message else str(error)
