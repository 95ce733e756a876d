"""The bases that one connection has subscribed to, and the notifications it is due."""

import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass

import msgspec
from msgspec import Struct

from strauss_kb.caller import Caller
from strauss_kb.core.drift.snapshot import (
    DriftSnapshot,
    failing_places,
    packed_versions,
    version,
)
from strauss_kb.core.drift.watched import files_to_watch
from strauss_kb.core.graph.budget import digest
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.verb.request import Request
from strauss_kb.engine import Engine
from strauss_kb.errors import KbError
from strauss_kbd.jsonrpc import Reply
from strauss_kbd.openrpc import OwnMethod
from strauss_kbd.watcher import Target, Watcher

MAX_SUBSCRIPTIONS = 32


class Watch(Struct, rename="camel", forbid_unknown_fields=True):
    caller: Caller
    bundle_path: str | None = None


class Subscribe(Watch):
    versions: bool = False


@dataclass
class _Subscription:
    asked: Subscribe
    told: DriftSnapshot
    target: Target


class Subscriptions:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._bases: dict[str, _Subscription] = {}
        self._watcher = Watcher()
        self._look_seconds = 0.0

    def __bool__(self) -> bool:
        return bool(self._bases)

    def methods(self) -> list[OwnMethod]:
        return [
            OwnMethod("watch.subscribe", Subscribe, self._subscribe),
            OwnMethod("watch.unsubscribe", Watch, self._unsubscribe),
        ]

    def next_changes(self) -> bytes:
        """Wait for a reason to look. Gives a `watch.changed` line for each base with news."""
        targets = frozenset(each.target for each in self._bases.copy().values())
        self._watcher.wait(targets, self._look_seconds)
        started, lines = time.thread_time(), b""
        for bundle, subscription in self._bases.copy().items():
            with suppress(KbError):  # out of reach for now; its changes are told when it is back
                lines += self._changes(bundle, subscription)
        if not lines:  # a look that finds news also parses it, which an idle one does not
            self._look_seconds = time.thread_time() - started
        return lines

    def end(self) -> None:
        """Drop them all, and have `next_changes` return."""
        self._bases.clear()
        self._watcher.wake()

    def watching(self) -> AbstractContextManager[object]:
        """Call `next_changes` inside this, which gives the watches back at its end."""
        return closing(self._watcher)

    def _subscribe(self, asked: Subscribe) -> Reply:
        """Be sent watch.changed {bundlePath, digest, added, changed, removed, drifted, settled}
        when a base's records change or drift, for as long as this connection is open. The result
        is {bundlePath, digest, drifted}. With `versions`, both also map ids to content hashes."""
        with self._engine.request(asked.caller) as request:
            bundle = str(request.bundle(asked.bundle_path))
            if bundle not in self._bases and len(self._bases) >= MAX_SUBSCRIPTIONS:
                problem = f"a connection watches at most {MAX_SUBSCRIPTIONS} bases."
                raise KbError("too-large", f"{problem} Unsubscribe from one first.")
            graph, seen, target = _look_at(request, bundle)
        self._bases.setdefault(bundle, _Subscription(asked, seen, target)).asked = asked
        self._watcher.wake()
        result = _described(bundle, graph, asked, graph.records)
        return Reply(result | {"drifted": seen.drifted}, request.notices)

    def _unsubscribe(self, watch: Watch) -> Reply:
        """End a subscription of this connection. The result is {bundlePath, wasSubscribed}."""
        with self._engine.request(watch.caller) as request:
            bundle = str(request.bundle(watch.bundle_path))
        was_subscribed = bool(self._bases.pop(bundle, None))
        self._watcher.wake()
        return Reply({"bundlePath": bundle, "wasSubscribed": was_subscribed})

    def _changes(self, bundle: str, subscription: _Subscription) -> bytes:
        with self._engine.request(subscription.asked.caller) as request:
            graph, now, subscription.target = _look_at(request, bundle)
        ids = now.since(subscription.told)._asdict()
        subscription.told = now
        if not any(ids.values()):
            return b""
        params = _described(bundle, graph, subscription.asked, ids["added"] + ids["changed"])
        message = {"jsonrpc": "2.0", "method": "watch.changed", "params": params | ids}
        return msgspec.json.encode(message) + b"\n"


def _look_at(request: Request, bundle: str) -> tuple[Graph, DriftSnapshot, Target]:
    checker = request.checker(request.snapshot(bundle))
    graph = checker.graph
    seen = DriftSnapshot(packed_versions(graph), frozenset(failing_places(checker)))
    return graph, seen, Target(request.bundle(bundle), request.workspace, files_to_watch(graph))


def _described(
    bundle: str, graph: Graph, asked: Subscribe, ids: Iterable[str]
) -> dict[str, object]:
    described: dict[str, object] = {"bundlePath": bundle, "digest": digest(graph, None)}
    if asked.versions:
        described["versions"] = {id_: version(graph.records[id_]) for id_ in ids}
    return described
