"""Accepting connections, running their messages in worker threads, and stopping cleanly."""

import logging
import os
import signal
import socket
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

import anyio
from anyio.abc import SocketAttribute, SocketListener, SocketStream, TaskGroup

from strauss_kb.core.disk.errand import Errand
from strauss_kb.engine import Engine
from strauss_kb_clients.address import mcp_mark, peer_is_us
from strauss_kb_clients.connection import FINISHING_SECONDS
from strauss_kb_clients.version import VERSION
from strauss_kbd import jsonrpc, memory, watchdog
from strauss_kbd.errands import Errands
from strauss_kbd.framing import Framer
from strauss_kbd.lifetime import Activity, Lifetime
from strauss_kbd.methods import URGENT, Service
from strauss_kbd.subscriptions import Subscriptions

# Workers mostly wait for a lock or the disk, so there are many more than cores.
MAX_WORKERS = 128
MAX_REQUESTS_PER_CONNECTION = 16
# A stopping daemon gives requests this long, and then drops those that are not publishing.
GRACE_SECONDS = 15.0
PUBLISHING_CHECK_SECONDS = 0.1
LAST_REPLIES_SECONDS = 2.0
ACCEPT_RETRY_SECONDS = 0.1
GATHER_SECONDS = 0.05  # so that a file written without pause cannot keep the daemon busy
LONG_REQUEST_SECONDS = 1.0  # one that frees much as it goes, and will not notice a pause
# A subscriber whose socket stays full for this long is dropped.
DEAF_SECONDS = 5.0

log = logging.getLogger(__name__)


def run(lifetime: Lifetime, log_file: Path | None) -> None:
    async def serve() -> None:
        engine = Engine(resident=True, home=os.path.expanduser("~"))
        await Server(lifetime, log_file, engine).serve()

    watchdog.log_stacks_to(log_file)
    anyio.run(serve)


class Server:
    def __init__(self, lifetime: Lifetime, log_file: Path | None, engine: Engine) -> None:
        self._lifetime = lifetime
        self._endpoint = lifetime.endpoint
        self._engine = engine
        self._service = Service(engine, lifetime, log_file, self._stop_from_any_thread)
        self._workers = anyio.CapacityLimiter(MAX_WORKERS)
        self._accepting = anyio.CancelScope()
        self._sockets: dict[socket.socket, Errands] = {}

    async def serve(self) -> None:
        """Serve until stopped, then finish what was already sent."""
        with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
            listener = await SocketListener.from_socket(self._endpoint.listen())
            log.info("version %s listening at %s", VERSION, self._endpoint.path)
            self._lifetime.activity.touch()
            async with anyio.create_task_group() as background:
                background.start_soon(self._stop_on, signals)
                background.start_soon(self._stop_when_due)
                background.start_soon(_keep_house, self._lifetime.activity)
                background.start_soon(self._catch_up_on_changes)
                if os.path.exists(mcp_mark(self._endpoint.path)):
                    background.start_soon(anyio.to_thread.run_sync, _warm_up_mcp)
                async with anyio.create_task_group() as connections:
                    async with listener:
                        await self._accept(listener, connections)
                    self._stop_reading()
                    background.start_soon(self._wind_down, connections)
                background.cancel_scope.cancel()

    def stop(self, reason: str) -> None:
        if not self._accepting.cancel_called:
            log.info("stopping: %s", reason)
            watchdog.end_within(FINISHING_SECONDS)
        # Withdrawn before `daemon.stop` is answered, so that a start right after it finds room.
        self._endpoint.withdraw()
        self._accepting.cancel()

    def _stop_from_any_thread(self) -> None:
        if threading.current_thread() is threading.main_thread():
            self.stop("asked to")
        else:  # in a batch
            anyio.from_thread.run_sync(self.stop, "asked to")

    async def _wind_down(self, connections: TaskGroup) -> None:
        await anyio.sleep(GRACE_SECONDS)
        while sum(errands.drop_all() for errands in self._sockets.values()):
            await anyio.sleep(PUBLISHING_CHECK_SECONDS)
        watchdog.end_within(2 * LAST_REPLIES_SECONDS)  # cancelling does not reach a thread
        await anyio.sleep(LAST_REPLIES_SECONDS)
        connections.cancel_scope.cancel()

    async def _stop_on(self, signals: AsyncIterator[signal.Signals]) -> None:
        async for received in signals:
            self.stop(received.name)

    async def _stop_when_due(self) -> None:
        # In a thread: each of its many stats would have the loop wait its turn behind a worker.
        while not (reason := await anyio.to_thread.run_sync(self._lifetime.reason_to_exit)):
            await anyio.sleep(self._lifetime.check_seconds)
        self.stop(reason)

    async def _catch_up_on_changes(self) -> None:
        while (changes := self._engine.change_signal()) is not None:
            await anyio.wait_readable(changes)
            await anyio.sleep(GATHER_SECONDS)
            try:
                await anyio.to_thread.run_sync(self._engine.catch_up)
            except Exception:  # requests do the same work themselves
                log.exception("catching up failed")

    def _stop_reading(self) -> None:
        # What has arrived is still read and answered. A later send fails at the client, which
        # then knows that nothing ran, rather than being left with an unknown outcome.
        for connected in self._sockets:
            with suppress(OSError):
                connected.shutdown(socket.SHUT_RD)

    async def _accept(self, listener: SocketListener, connections: TaskGroup) -> None:
        with self._accepting:
            while True:
                try:
                    stream = await listener.accept()
                except anyio.BrokenResourceError:  # out of descriptors, until some client leaves
                    await anyio.sleep(ACCEPT_RETRY_SECONDS)
                    continue
                self._sockets[stream.extra(SocketAttribute.raw_socket)] = Errands()
                connections.start_soon(self._converse, stream)

    async def _converse(self, stream: SocketStream) -> None:
        connected = stream.extra(SocketAttribute.raw_socket)
        try:
            async with stream:
                if peer_is_us(connected):
                    await self._answer_all(stream, connected)
        except Exception:  # one client's trouble must not reach the others
            log.exception("a connection failed")
        finally:
            del self._sockets[connected]

    async def _answer_all(self, stream: SocketStream, connected: socket.socket) -> None:
        slots = anyio.Semaphore(MAX_REQUESTS_PER_CONNECTION, fast_acquire=True)
        sending = anyio.Lock(fast_acquire=True)
        subscriptions = Subscriptions(self._engine)
        errands = self._sockets[connected]
        methods = self._service.methods(subscriptions, errands)
        relaying = anyio.Lock(fast_acquire=True)

        async def send(lines: bytes) -> None:
            if lines:
                with suppress(anyio.BrokenResourceError):
                    async with sending:
                        await stream.send(lines)

        def notify(line: bytes) -> None:
            """From a worker, which must not wait for the client while it holds a lock."""
            anyio.from_thread.run_sync(connection.start_soon, send, line)

        async def answer(message: jsonrpc.Message, errand: Errand) -> None:
            try:
                with errand.running():
                    line = await anyio.to_thread.run_sync(
                        jsonrpc.respond, message, methods, limiter=self._workers
                    )
            finally:
                errands.end(errand)
            await send(line)
            if subscriptions and not relaying.locked():
                connection.start_soon(relay_changes)
            # Only now, so that a client that does not read stops being read.
            slots.release()

        async def relay_changes() -> None:
            own_thread = anyio.CapacityLimiter(1)  # it waits for long, so not one of the workers
            async with relaying:
                with self._lifetime.activity.held("subscriber"), subscriptions.watching():
                    while subscriptions:
                        lines = await anyio.to_thread.run_sync(
                            subscriptions.next_changes, limiter=own_thread
                        )
                        with anyio.move_on_after(DEAF_SECONDS) as waiting:
                            await send(lines)
                        if waiting.cancelled_caught:
                            log.info("dropped a subscriber that does not read")
                            connection.cancel_scope.cancel()

        async with anyio.create_task_group() as connection:
            try:
                async with anyio.create_task_group() as requests:
                    async for message in _messages(stream):
                        if isinstance(message, jsonrpc.Request) and message.method in URGENT:
                            await send(jsonrpc.respond(message, methods))
                            continue
                        await slots.acquire()
                        errand = errands.begin(message, connected, notify)
                        if jsonrpc.may_overlap(message):
                            requests.start_soon(answer, message, errand)
                        else:
                            await answer(message, errand)
            finally:
                subscriptions.end()  # cancelling does not reach a thread
            connection.cancel_scope.cancel()


async def _keep_house(activity: Activity) -> None:
    tidied = activity.counts()
    while True:
        watchdog.feed()
        has_finished = not activity.holds("request") and tidied != (tidied := activity.counts())
        if has_finished or activity.longest_request_seconds() > LONG_REQUEST_SECONDS:
            memory.give_back()
        await anyio.sleep(watchdog.FEED_SECONDS)


def _warm_up_mcp() -> None:
    try:
        from strauss_kb_clients.mcp_exchange import rehearse

        rehearse()
    except Exception:  # as during an upgrade; the first MCP request tries again
        log.exception("loading the MCP SDK failed")


async def _messages(stream: SocketStream) -> AsyncIterator[jsonrpc.Message]:
    framer = Framer()
    with suppress(anyio.BrokenResourceError):
        async for data in stream:
            for frame in framer.feed(data):
                yield jsonrpc.parse(frame)
    for frame in framer.finish():
        yield jsonrpc.parse(frame)
