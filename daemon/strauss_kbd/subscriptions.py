"""The bases that one connection has subscribed to, and the notifications it is due."""

import hashlib
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
from msgspec import Struct

from strauss_kb.caller import Caller
from strauss_kb.commands.request import Request
from strauss_kb.drift.judge import Judge, stamped_records, watched_records
from strauss_kb.engine import Engine
from strauss_kb.errors import KbError
from strauss_kb.format.record import Record
from strauss_kb.graph.budget import digest
from strauss_kb.graph.graph import Graph, once_per_graph
from strauss_kb.graph.provenance import by_hashed_file
from strauss_kbd.jsonrpc import Reply
from strauss_kbd.openrpc import OwnMethod
from strauss_kbd.watcher import Target, Watcher

MAX_SUBSCRIPTIONS = 32


class Watch(Struct, rename="camel", forbid_unknown_fields=True):
    caller: Caller
    bundle_path: str | None = None


class Subscribe(Watch):
    versions: bool = False


class _State(NamedTuple):
    graph: Graph
    drift: dict[str, set[str]]
    """For each drifted record, which of its anchors and sources are."""
    target: Target


@dataclass
class _Subscription:
    asked: Subscribe
    told: _State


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
        targets = frozenset(each.told.target for each in self._bases.copy().values())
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
            state = _state(request, bundle)
        self._bases.setdefault(bundle, _Subscription(asked, state)).asked = asked
        self._watcher.wake()
        result = _described(bundle, state.graph, asked, state.graph.records)
        return Reply(result | {"drifted": sorted(state.drift)}, request.notices)

    def _unsubscribe(self, watch: Watch) -> Reply:
        """End a subscription of this connection. The result is {bundlePath, wasSubscribed}."""
        with self._engine.request(watch.caller) as request:
            bundle = str(request.bundle(watch.bundle_path))
        was_subscribed = bool(self._bases.pop(bundle, None))
        self._watcher.wake()
        return Reply({"bundlePath": bundle, "wasSubscribed": was_subscribed})

    def _changes(self, bundle: str, subscription: _Subscription) -> bytes:
        with self._engine.request(subscription.asked.caller) as request:
            now = _state(request, bundle)
        ids = _difference(subscription.told, now)
        subscription.told = now
        if not any(ids.values()):
            return b""
        params = _described(bundle, now.graph, subscription.asked, ids["added"] + ids["changed"])
        message = {"jsonrpc": "2.0", "method": "watch.changed", "params": params | ids}
        return msgspec.json.encode(message) + b"\n"


def _state(request: Request, bundle: str) -> _State:
    judge = request.judge(request.snapshot(bundle))
    live = (record for record in watched_records(judge.graph) if record.live)
    drift = {record.id: places for record in live if (places := _drifted_places(judge, record))}
    target = Target(request.bundle(bundle), request.workspace, _files(judge.graph))
    return _State(judge.graph, drift, target)


def _drifted_places(judge: Judge, record: Record) -> set[str]:
    anchors = (verdict.anchor.label for verdict in judge.failing(record) if not verdict.unchecked)
    return {*anchors, *(change.resource for change in judge.changed_sources(record))}


@once_per_graph
def _files(graph: Graph) -> frozenset[str]:
    anchors = (a for record in stamped_records(graph) if record.live for a in record.meta.anchors)
    return frozenset((*(anchor.path for anchor in anchors if anchor.hash), *by_hashed_file(graph)))


def _difference(before: _State, now: _State) -> dict[str, list[str]]:
    old, new = before.graph.records, now.graph.records
    rewritten = (id_ for id_ in new if id_ in old and old[id_] is not new[id_])
    return {
        "added": sorted(new.keys() - old.keys()),
        "changed": sorted(id_ for id_ in rewritten if _version(old[id_]) != _version(new[id_])),
        "removed": sorted(old.keys() - new.keys()),
        "drifted": sorted(id_ for id_ in now.drift if now.drift[id_] != before.drift.get(id_)),
        "settled": sorted(id_ for id_ in before.drift if id_ in new and id_ not in now.drift),
    }


def _described(
    bundle: str, graph: Graph, asked: Subscribe, news: Iterable[str]
) -> dict[str, object]:
    described: dict[str, object] = {"bundlePath": bundle, "digest": _digest(graph)}
    if asked.versions:
        described["versions"] = {id_: _version(graph.records[id_]) for id_ in news}
    return described


@once_per_graph
def _digest(graph: Graph) -> str:
    return digest(graph, graph.records.values())


def _version(record: Record) -> str:
    # Not the record's digest, which leaves out the body of a superseded record.
    return hashlib.sha256(record.canonical + record.body.encode()).hexdigest()[:16]
