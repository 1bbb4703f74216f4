"""HTTP requests that outlast a busy server, and give up quickly on one that is not there."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import InvalidHeader, MaxRetryError, ProtocolError
from urllib3.util import Retry

from omicweave.errors import InputError

log = logging.getLogger(__name__)
Result = TypeVar("Result")

TIMEOUTS = (10, 120)  # seconds to connect, and between two bytes of a reply
LONGEST_WAIT = 300
_PASSING_STATUSES = {408, 429, *range(500, 600)}


class DownloadError(InputError):
    """A request that failed for good."""


class PassingFault(Exception):
    """A fault that another attempt may not meet."""

    wait = 0.0  # the pause that the server asks for


class Busy(PassingFault):
    """The server has nothing against the request, but no time for it now."""


class Progress(PassingFault):
    """An attempt that broke off, but got further than any before it. The count of failures starts again."""


class Client:
    """Sends requests from any number of threads; each wait is twice the one before it."""

    def __init__(self, *, attempts: int, first_wait: float) -> None:
        self.cancelled = threading.Event()
        self._retry = Retry(attempts - 1, backoff_factor=first_wait, backoff_max=LONGEST_WAIT)
        self._answered: set[str] = set()
        self._unreachable: dict[str, str] = {}
        self._thread = threading.local()

    def persist(self, url: str, attempt: Callable[[], Result]) -> Result:
        """Repeat `attempt`, which asks for `url`, for as long as its faults may pass.

        `Retry` is not mounted on the session, where it would miss faults in the body of a reply.
        """
        host, retry = urlsplit(url).netloc, self._retry
        while host not in self._unreachable:
            try:
                return attempt()
            except PassingFault as fault:
                # A host that has never answered, in two attempts, is more likely out of reach than busy.
                if retry.history and host not in self._answered:
                    self._unreachable[host] = str(fault)
                else:
                    retry = self._back_off(url, self._retry if isinstance(fault, Progress) else retry, fault)
        raise DownloadError(f"{url} cannot be reached ({self._unreachable[host]}).")

    def _back_off(self, url: str, retry: Retry, fault: PassingFault) -> Retry:
        try:
            retry = retry.increment(error=fault)
        except MaxRetryError:
            failures = len(retry.history) + 1
            raise DownloadError(f"{url} failed {failures} times (the last time: {fault}).") from fault
        # Retry itself would not wait after the first failure.
        wait = min(max(retry.get_backoff_time(), retry.backoff_factor, fault.wait), LONGEST_WAIT)
        log.info("%s: %s; trying again in %g s", url, fault, wait)
        if self.cancelled.wait(wait):
            raise DownloadError(f"The download of {url} was stopped.")
        return retry

    def open(self, url: str, *, body: object = None, span: str | None = None) -> requests.Response:
        """One attempt at a streamed GET, of all bytes or of a `span` such as 5-9, or at a POST of JSON."""
        if not hasattr(self._thread, "session"):
            self._thread.session = requests.Session()
        # Sizes, checksums and ranges all refer to the bytes as they are stored.
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={span}"} if span else {})
        try:
            response = self._thread.session.request(
                "POST" if body else "GET", url, json=body, headers=headers, stream=True, timeout=TIMEOUTS
            )
        except (requests.ConnectionError, requests.Timeout) as error:
            if any(isinstance(reason, ProtocolError) for reason in error.args):  # it hung up, so it is there
                self._answered.add(urlsplit(url).netloc)
            raise PassingFault(cause_of(error)) from error
        except requests.RequestException as error:
            raise DownloadError(f"{url} is not a usable address ({error}).") from error
        self._answered.add(urlsplit(url).netloc)
        if response.ok:
            return response
        response.close()
        status = f"HTTP {response.status_code} {response.reason}"
        if response.status_code not in _PASSING_STATUSES:
            raise DownloadError(f"{url} answered {status}.")
        fault = Busy(status) if response.status_code in (429, 503) else PassingFault(status)
        with suppress(InvalidHeader):
            fault.wait = self._retry.get_retry_after(response.raw) or 0
        raise fault

    def json(self, url: str, body: object = None) -> Any:
        """The JSON that `url` answers with."""

        def attempt() -> Any:
            with self.open(url, body=body) as response:
                try:
                    return response.json()
                except requests.RequestException as error:
                    raise PassingFault("the reply is not complete JSON") from error

        return self.persist(url, attempt)


def address(base: str, *parts: str) -> str:
    """Join a base address, with or without its last slash, and what follows it."""
    return "/".join([base.rstrip("/"), *parts])


def cause_of(error: BaseException) -> str:
    """The innermost reason for a network error, such as "Connection refused"."""
    while (inner := error.__cause__ or error.__context__) is not None:
        error = inner
    return getattr(error, "strerror", None) or str(error)
