"""Lists and downloads a repository's files on the Hugging Face hub.

The hub's own downloader starts again after an interrupt, so only its addresses, login and
connection are used here.
"""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import httpx2
import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from llmcalc.core.errors import ProviderError
from llmcalc.web.proxies import ProxyError, client_for

_SHA256_DIGITS = 64
_TIMEOUT_SECONDS = 60
_WAITS = (1, 2, 4, 8)  # seconds before each new try at a download that is getting nowhere

_Result = TypeVar("_Result")
Token = bool | None  # None for the user's own, if there is one, and False for none


class RefusedError(ProviderError):
    """The hub does not have the repository or file, or will not give it to this user."""


@dataclass(frozen=True)
class RemoteFile:
    name: str
    url: str
    size: int
    etag: str  # the SHA-256 of a large file


def file_names(repository: str) -> list[str]:
    api = huggingface_hub.HfApi()
    with _explained():
        info = _with_or_without_token(
            lambda token: api.model_info(repository, timeout=_TIMEOUT_SECONDS, token=token)
        )
    return [file.rfilename for file in info.siblings or ()]


def describe(repository: str, name: str) -> RemoteFile:
    with _explained():
        url = huggingface_hub.hf_hub_url(repository, name)
        found = _with_or_without_token(
            lambda token: huggingface_hub.get_hf_file_metadata(
                url, token=token, timeout=_TIMEOUT_SECONDS
            )
        )
    if not found.size or not found.etag:
        raise ProviderError(f"the hub gave no size or checksum for {name}")
    return RemoteFile(name, url, found.size, found.etag)


def download(file: RemoteFile, folder: Path, on_progress: Callable[[int], None]) -> Path:
    """Fetch what is missing of `file`. It gets its own name only once it is whole and checked."""
    version = hashlib.sha256(file.etag.encode()).hexdigest()[:16]
    whole = folder / Path(file.name).name
    part = folder / f"{whole.name}.{version}.part"
    if whole.exists():
        whole.replace(part)  # left by an earlier attempt, perhaps at another version: check it
    part.touch()
    with _explained():
        _complete(file, part, on_progress)
    if not _intact(file, part):
        part.unlink()
        raise ProviderError(f"{file.name} arrived damaged; ask again to fetch it afresh")
    return part.replace(whole)


def _complete(file: RemoteFile, part: Path, on_progress: Callable[[int], None]) -> None:
    """Resume after each dropped connection, for as long as more of the file keeps arriving."""
    waits, most = iter(_WAITS), part.stat().st_size
    while most < file.size:
        with suppress(httpx2.TransportError):
            _with_or_without_token(lambda token: _append(file, part, on_progress, token))
        if (size := part.stat().st_size) > most:
            waits, most = iter(_WAITS), size
        elif (wait := next(waits, None)) is not None:
            time.sleep(wait)
        else:
            raise ProviderError("the connection to the hub keeps dropping; ask again to resume")


def _with_or_without_token(request: Callable[[Token], _Result]) -> _Result:
    """The hub answers 401 to a token that has expired, even for a public file."""
    try:
        return request(None)
    except (HfHubHTTPError, httpx2.HTTPStatusError) as error:
        if error.response.status_code != 401 or not huggingface_hub.get_token():
            raise
    return request(False)


def _append(file: RemoteFile, part: Path, on_progress: Callable[[int], None], token: Token) -> None:
    headers = build_hf_headers(token=token) | {"Accept-Encoding": "identity"}
    if have := part.stat().st_size:
        headers["Range"] = f"bytes={have}-"
    with huggingface_hub.get_session().stream(
        "GET", file.url, headers=headers, follow_redirects=True, timeout=_TIMEOUT_SECONDS
    ) as response:
        response.raise_for_status()
        resumed = response.status_code == httpx2.codes.PARTIAL_CONTENT
        with part.open("ab" if resumed else "wb") as output:
            for chunk in response.iter_bytes():
                output.write(chunk)
                on_progress(output.tell())


def _intact(file: RemoteFile, part: Path) -> bool:
    if len(file.etag) != _SHA256_DIGITS:
        return part.stat().st_size == file.size
    with part.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == file.etag


@contextmanager
def _explained() -> Iterator[None]:
    try:
        client_for("", huggingface_hub.get_session)  # fails if the proxy is unusable
        yield
    except (HfHubHTTPError, httpx2.HTTPStatusError) as error:
        status = error.response.status_code
        refusal = f"the hub refused it (HTTP {status})"
        if status in (401, 403, 404):
            advice = "check the name, and set HF_TOKEN if it is private or gated"
            raise RefusedError(f"{refusal}; {advice}") from error
        raise ProviderError(f"{refusal}; try again later") from error
    except HFValidationError as error:
        raise ProviderError("that is not a valid repository name") from error
    except ProxyError as error:
        raise ProviderError(str(error)) from error
    except OfflineModeIsEnabled as error:
        raise ProviderError("HF_HUB_OFFLINE is set") from error
    except httpx2.HTTPError as error:
        raise ProviderError(
            f"the connection to the hub failed ({error}); ask again to resume"
        ) from error
