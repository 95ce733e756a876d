"""The bases that one connection has subscribed to, and the notifications it is due."""

import time
from contextlib import suppress
from dataclasses import dataclass

import msgspec
from msgspec import Struct

from strauss_kb.caller import Caller
from strauss_kb.engine import Engine
from strauss_kb.errors import KbError
from strauss_kb.format.record import Record
from strauss_kb.graph.budget import digest
from strauss_kb.graph.graph import Graph
from strauss_kbd.jsonrpc import Reply
from strauss_kbd.openrpc import OwnMethod

MAX_SUBSCRIPTIONS = 32
LOOK_SECONDS = 0.1
# A look at a large base that has to be swept is slow, so looks are spaced to this share of a core.
MAX_SHARE_OF_A_CORE = 0.05


class Watch(Struct, rename="camel", forbid_unknown_fields=True):
    caller: Caller
    bundle_path: str | None = None


@dataclass
class _Seen:
    caller: Caller
    graph: Graph


class Subscriptions:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._seen: dict[str, _Seen] = {}
        self.pause_seconds = LOOK_SECONDS

    def __bool__(self) -> bool:
        return bool(self._seen)

    def methods(self) -> list[OwnMethod]:
        return [
            OwnMethod("watch.subscribe", Watch, self._subscribe),
            OwnMethod("watch.unsubscribe", Watch, self._unsubscribe),
        ]

    def look(self) -> bytes:
        """A `watch.changed` line for each base whose records changed since the last look."""
        started, lines = time.thread_time(), b""
        for bundle, seen in self._seen.copy().items():
            with suppress(KbError):  # out of reach for now; its changes are told when it is back
                lines += self._changes(bundle, seen)
        if not lines:
            spent = time.thread_time() - started
            self.pause_seconds = max(LOOK_SECONDS, spent / MAX_SHARE_OF_A_CORE)
        return lines

    def _subscribe(self, watch: Watch) -> Reply:
        """Be sent watch.changed {bundlePath, digest, added, changed, removed} when a base's records
        change, for as long as this connection is open. The result is {bundlePath, digest}."""
        with self._engine.request(watch.caller) as request:
            bundle = str(request.bundle(watch.bundle_path))
            if bundle not in self._seen and len(self._seen) >= MAX_SUBSCRIPTIONS:
                problem = f"a connection watches at most {MAX_SUBSCRIPTIONS} bases."
                raise KbError("too-large", f"{problem} Unsubscribe from one first.")
            graph = request.snapshot(bundle).graph
        self._seen.setdefault(bundle, _Seen(watch.caller, graph))
        result = {"bundlePath": bundle, "digest": digest(graph, graph.records.values())}
        return Reply(result, request.notices)

    def _unsubscribe(self, watch: Watch) -> Reply:
        """End a subscription of this connection. The result is {bundlePath, wasSubscribed}."""
        with self._engine.request(watch.caller) as request:
            bundle = str(request.bundle(watch.bundle_path))
        return Reply({"bundlePath": bundle, "wasSubscribed": bool(self._seen.pop(bundle, None))})

    def _changes(self, bundle: str, seen: _Seen) -> bytes:
        with self._engine.request(seen.caller) as request:
            graph = request.snapshot(bundle).graph
        if graph is seen.graph:
            return b""
        before, now = seen.graph.records, graph.records
        seen.graph = graph
        kept = now.keys() & before.keys()
        ids = {
            "added": sorted(now.keys() - kept),
            "changed": sorted(id_ for id_ in kept if _differ(before[id_], now[id_])),
            "removed": sorted(before.keys() - kept),
        }
        if not any(ids.values()):
            return b""
        params = {"bundlePath": bundle, "digest": digest(graph, now.values()), **ids}
        message = {"jsonrpc": "2.0", "method": "watch.changed", "params": params}
        return msgspec.json.encode(message) + b"\n"


def _differ(old: Record, new: Record) -> bool:
    # Not by digest, which leaves out the body of a superseded record.
    return old is not new and (old.canonical, old.body) != (new.canonical, new.body)
