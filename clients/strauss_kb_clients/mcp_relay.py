"""Getting each request of an MCP conversation answered, by the daemon or else by this process.

Nothing heavy is imported until this process has to answer: see `mcp_server`.
"""

import os
import threading
from contextlib import suppress

from strauss_kb_clients.connection import (
    Connection,
    Failure,
    Waiter,
    ask_daemon,
    describe_caller,
    encode,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from strauss_kb.core.disk.errand import Errand
    from strauss_kb.dispatch.mcp.tools import ToolSet
    from strauss_kb.engine import Answer, Engine
    from strauss_kb_clients.connection import Json

# A client that leaves a question open this long is taken to have no answer.
ANSWER_SECONDS = 5.0
INTERNAL_ERROR = -32603


class Conversation:
    """What outlasts a request. None of it is in the daemon, which may so go at any time."""

    def __init__(self, tools: "ToolSet", opening: "Json | None") -> None:
        self.tools = tools
        self.opening = opening  # the client's `initialize`, once it was accepted
        self.calls: set[Call] = set()
        self.engine: Engine | None = None
        self.loading = threading.Lock()
        self._sending = threading.Lock()

    def hear(self, message: "Json") -> None:
        method, params = message.get("method"), message.get("params")
        if method == "notifications/cancelled" and isinstance(params, dict):
            for call in self.calls.copy():
                if call.message["id"] == params.get("requestId"):
                    call.cancel()
        elif method is None and ("result" in message or "error" in message):
            for call in self.calls.copy():
                call.hear(message)
        elif "id" in message:
            self.calls.add(call := Call(self, message))
            # What a client sends without waiting for the handshake must still come after it.
            call.run() if method == "initialize" else call.start()

    def say(self, message: "Json") -> None:
        unsent = memoryview(encode(message) + b"\n")
        with self._sending, suppress(BrokenPipeError):
            while unsent:
                unsent = unsent[os.write(1, unsent) :]

    def end(self) -> None:
        """Drop what is under way, but for a write that this process has begun to publish."""
        for call in [call for call in self.calls.copy() if not call.cancel()]:
            call.join()


class Call(threading.Thread, Waiter):
    def __init__(self, conversation: Conversation, message: "Json") -> None:
        super().__init__(daemon=True)
        self.message = message
        self._conversation = conversation
        self._opening = conversation.opening
        self._question_id = f"strauss-kb-{os.urandom(6).hex()}"
        self._answer: Json | None = None
        self._answered = threading.Event()
        self._is_cancelled = False
        self._daemon: Connection | None = None
        self._errand: Errand | None = None

    def run(self) -> None:
        try:
            reply = self._reply()
        except Exception as error:
            problem = f"strauss-kb failed ({type(error).__name__}). Restart its MCP server."
            reply = _error(self.message["id"], problem)
        if reply and not self._is_cancelled:
            if self.message.get("method") == "initialize" and "result" in reply:
                self._conversation.opening = self.message
            self._conversation.say(reply)
        self._conversation.calls.discard(self)

    def hear(self, response: "Json") -> None:
        if response.get("id") == self._question_id and not self._answered.is_set():
            self._answer = response
            self._answered.set()

    def cancel(self) -> bool:
        """Whether this process can now exit without cutting a write in two."""
        self._is_cancelled = True
        if self._daemon:
            self._daemon.hang_up()
        return self._errand is None or self._errand.drop()

    def _reply(self) -> "Json | None":
        outcome = self._exchange()
        if "ask" in outcome:
            self._conversation.say(outcome["ask"] | {"id": self._question_id})
            if not self._answered.wait(ANSWER_SECONDS):
                self.hear(_error(self._question_id, "no answer"))
            outcome = self._exchange()
        return outcome.get("reply")

    def _exchange(self) -> "Json":
        """As `mcp_exchange.exchange`, but empty once cancelled."""
        conversation, failure = self._conversation, None
        # Once the SDK is loaded here, a daemon that has only just started would be the slower.
        if self.message.get("method") == "tools/call" or not conversation.engine:
            params: Json = {"tools": conversation.tools, "message": self.message}
            params |= {"opening": self._opening, "answer": self._answer}
            try:
                params["caller"] = describe_caller("mcp")
                if response := ask_daemon("mcp.exchange", params, self._writes, self):
                    outcome: Json = response["result"]
                    return outcome
            except Failure as error:
                failure = error
        return {} if self._is_cancelled else self._exchange_here(failure)

    def sending(self, daemon: Connection) -> None:
        self._daemon = daemon
        if self._is_cancelled:
            daemon.hang_up()

    def _writes(self) -> bool:
        if self._is_cancelled or self.message.get("method") != "tools/call":
            return False
        with self._conversation.loading:
            from strauss_kb.dispatch.table import by_tool

        params = self.message.get("params")
        command = by_tool(str(params.get("name"))) if isinstance(params, dict) else None
        return command is not None and command.writes

    def _exchange_here(self, failure: Failure | None) -> "Json":
        """A failure to use the daemon becomes the result of the tool, which is not run."""
        conversation = self._conversation
        with conversation.loading:
            import msgspec

            from strauss_kb.caller import Caller
            from strauss_kb.core.disk.errand import Dropped, Errand
            from strauss_kb.engine import Engine
            from strauss_kb_clients.mcp_exchange import exchange

            engine = conversation.engine = conversation.engine or Engine()

        def call(tool: str, arguments: "Json", roots: list[str]) -> "Answer":
            if failure:
                raise failure
            caller = msgspec.convert(describe_caller("mcp"), Caller)
            return engine.call_for_agent(conversation.tools, caller, tool, arguments, roots)

        self._errand = Errand(lambda: self._is_cancelled)
        with suppress(Dropped), self._errand.running():
            self._errand.stop_if_dropped()
            return exchange(conversation.tools, call, self.message, self._opening, self._answer)
        return {}


def _error(request_id: object, problem: str) -> "Json":
    error = {"code": INTERNAL_ERROR, "message": problem}
    return {"jsonrpc": "2.0", "id": request_id, "error": error}
