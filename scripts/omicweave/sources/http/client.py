"""HTTP requests that outlast a busy server, and give up quickly on one that is not there."""

import itertools
import logging
import threading
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
import urllib3

from omicweave.errors import InputError

log = logging.getLogger(__name__)
Result = TypeVar("Result")

TIMEOUTS = (10, 120)  # seconds to connect, and between two bytes of a reply
LONGEST_WAIT = 300
# A host that has never answered is more likely out of reach than busy.
_ATTEMPTS_ON_SILENT_HOST = 2


class DownloadError(InputError):
    """A request that failed for good."""


class PassingFault(Exception):
    """A fault that another attempt may not meet.

    `wait` is the pause that the server asks for. `advanced` says that the attempt got further
    than any before it, and so does not count against the limit.
    """

    def __init__(self, reason: str, *, wait: float = 0, advanced: bool = False) -> None:
        super().__init__(reason)
        self.wait, self.advanced = wait, advanced


class Client:
    """Sends requests from any number of threads; each wait is twice the one before it."""

    def __init__(self, *, attempts: int, first_wait: float) -> None:
        self.attempts, self.first_wait = attempts, first_wait
        self.cancelled = threading.Event()
        self._answered: set[str] = set()
        self._unreachable: dict[str, str] = {}
        self._thread = threading.local()

    def persist(self, url: str, attempt: Callable[[], Result]) -> Result:
        """Repeat `attempt`, which asks for `url`, for as long as its faults may pass."""
        host, failures = urlsplit(url).netloc, 0
        for tried in itertools.count(1):
            if host in self._unreachable:
                raise DownloadError(f"{url} cannot be reached ({self._unreachable[host]}).")
            try:
                return attempt()
            except PassingFault as error:
                fault = error
            failures = 1 if fault.advanced else failures + 1
            if (
                isinstance(fault, _Silence)
                and host not in self._answered
                and tried >= _ATTEMPTS_ON_SILENT_HOST
            ):
                self._unreachable[host] = str(fault)
                continue
            if failures >= self.attempts:
                break
            wait = min(max(self.first_wait * 2 ** (failures - 1), fault.wait), LONGEST_WAIT)
            log.info("%s: %s; trying again in %g s", url, fault, wait)
            if self.cancelled.wait(wait):
                break
        raise DownloadError(f"{url} failed {tried} times (the last time: {fault}).")

    def open(self, url: str, *, body: object = None, start: int = 0) -> requests.Response:
        """One attempt at a streamed GET from byte `start` on, or at a POST of `body` as JSON."""
        if not hasattr(self._thread, "session"):
            self._thread.session = requests.Session()
        # Sizes, checksums and ranges all refer to the bytes as they are stored.
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        method = "GET" if body is None else "POST"
        try:
            response = self._thread.session.request(
                method, url, json=body, headers=headers, stream=True, timeout=TIMEOUTS
            )
        except (requests.ConnectionError, requests.Timeout) as error:
            hung_up = bool(error.args) and isinstance(error.args[0], urllib3.exceptions.ProtocolError)
            raise (PassingFault if hung_up else _Silence)(cause_of(error)) from error
        except requests.RequestException as error:
            raise DownloadError(f"{url} is not a usable address ({error}).") from error
        self._answered.add(urlsplit(url).netloc)
        if response.ok or (start and response.status_code == 416):
            return response
        response.close()
        status = f"HTTP {response.status_code} {response.reason}"
        if response.status_code in (408, 429) or response.status_code >= 500:
            asked = response.headers.get("Retry-After", "")
            raise PassingFault(status, wait=int(asked) if asked.isdecimal() else 0)
        raise DownloadError(f"{url} answered {status}.")

    def json(self, url: str, body: object = None) -> Any:
        """The JSON that `url` answers with."""

        def attempt() -> Any:
            with self.open(url, body=body) as response:
                try:
                    return response.json()
                except requests.RequestException as error:
                    raise PassingFault("the reply is not complete JSON") from error

        return self.persist(url, attempt)


class _Silence(PassingFault):
    """No connection could be made, or nothing came back on it."""


def cause_of(error: BaseException) -> str:
    """The innermost reason for a network error, such as "Connection refused"."""
    while (inner := error.__cause__ or error.__context__) is not None:
        error = inner
    return getattr(error, "strerror", None) or str(error)
