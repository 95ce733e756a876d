"""A subscription to one base that outlives the daemon it began with."""

import json
import time
from collections.abc import Callable, Iterator
from typing import Any

from strauss_kb_clients import daemon_verbs
from strauss_kb_clients.address import socket_path
from strauss_kb_clients.connection import (
    PATIENT_SECONDS,
    Connection,
    Failure,
    Unavailable,
    chosen_route,
)

Json = dict[str, Any]

# Long enough for whoever stopped the daemon to start their own.
RECONNECT_SECONDS = 1.0
MAX_RECONNECTS = 5
KINDS = ("added", "changed", "removed", "drifted", "settled")


def events(
    bundle: str | None, caller: Json, subscribed: Callable[[Json], object] = lambda _: None
) -> Iterator[Json]:
    """The parameters of each `watch.changed`, for ever. Raises Failure if no daemon can be had.

    What changed while the daemon was down comes as one event. `subscribed` is given the response
    to each `watch.subscribe`.
    """
    if chosen_route() == "off":
        problem = "watching needs the daemon, and STRAUSS_KB_DAEMON is off. Set it to auto."
        raise Failure("unavailable", problem)
    path, known, tries_left = socket_path(), None, 0
    params = {"caller": caller, "versions": True} | ({"bundlePath": bundle} if bundle else {})
    while True:
        daemon_verbs.start(path)
        try:
            with _Listening(path, PATIENT_SECONDS) as daemon:
                daemon.greet(caller["cwd"])
                response = daemon.request("watch.subscribe", params)
                subscribed(response)
                before, known, tries_left = known, _Known(response["result"]), MAX_RECONNECTS
                if before and any((missed := known.since(before)).values()):
                    yield {
                        key: response["result"][key] for key in ("bundlePath", "digest")
                    } | missed
                for event in daemon.notifications():
                    known.follow(event, event.pop("versions"))
                    yield event
        except Unavailable as reason:
            if (tries_left := tries_left - 1) < 0:
                problem = f"cannot watch: the daemon at {path!r} {reason}."
                raise Failure("unavailable", f"{problem} See `strauss-kb daemon status`.") from None
        time.sleep(RECONNECT_SECONDS)


class _Known:
    """What the subscriber has been told, which a new daemon does not know."""

    def __init__(self, result: Json) -> None:
        self.versions: dict[str, str] = dict(result["versions"])
        self.drifted: set[str] = set(result["drifted"])

    def follow(self, event: Json, versions: dict[str, str]) -> None:
        self.versions |= versions
        for concept_id in event["removed"]:
            del self.versions[concept_id]
        self.drifted.difference_update(event["settled"], event["removed"])
        self.drifted.update(event["drifted"])

    def since(self, before: "_Known") -> dict[str, list[str]]:
        old, new = before.versions, self.versions
        kept = old.keys() & new.keys()
        return {
            "added": sorted(new.keys() - kept),
            "changed": sorted(id_ for id_ in kept if old[id_] != new[id_]),
            "removed": sorted(old.keys() - kept),
            "drifted": sorted(self.drifted - before.drifted),
            "settled": sorted((before.drifted - self.drifted) & kept),
        }


class _Listening(Connection):
    def notifications(self) -> Iterator[Json]:
        """Until the daemon goes."""
        self._socket.settimeout(None)
        while True:
            try:
                line = self._read_line()
            except OSError:
                return
            yield json.loads(line)["params"]
