"""Reaching the daemon, and deciding when a client answers by itself instead.

On the CLI's fast path: see `cli` for what may be imported.
"""

import _json
import _socket
import os
import sys

from strauss_kb_clients.address import (
    INSTALLED,
    MAX_MESSAGE_BYTES,
    connect,
    peer_is_us,
    peer_pid,
    socket_path,
)
from strauss_kb_clients.version import VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Self, TypeVar

    Json = dict[str, Any]
    T = TypeVar("T")

ROUTES = ("auto", "off", "require")

# Short where answering directly is the alternative; long where failing is.
GREETING_SECONDS = 0.5
PATIENT_SECONDS = 10.0
# A daemon that keeps a request waiting is pinged this often.
PING_SECONDS = 1.0
# One that is shutting down takes no pings, and has this long to finish the request.
FINISHING_SECONDS = 60.0

# Settings that belong to a request. None may name a program to run.
FORWARDED_ENV = (
    "HOME",
    "XDG_CACHE_HOME",
    "XDG_STATE_HOME",
    "STRAUSS_KB_FETCH_TIMEOUT_MS",
    "STRAUSS_KB_NO_VALIDATE_HOOK",
    "STRAUSS_KB_REPO_CACHE",
    "STRAUSS_KB_REPO_PROTOCOLS",
    "STRAUSS_KB_USER_ROOT",
    "XDG_CONFIG_HOME",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_NOSYSTEM",
    "GIT_CEILING_DIRECTORIES",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_DISCOVERY_ACROSS_FILESYSTEM",
    "GIT_INDEX_FILE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
)
# Git configuration given inline can. The daemon hears only that there is some, and hands the
# request back.
INLINE_GIT_CONFIG = ("GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS")

# Reading the umask means setting it, so do that once, before there are threads.
UMASK = os.umask(0o077)
os.umask(UMASK)


class Failure(Exception):
    """A request that ended without an answer: a stable `code`, and one line for the user."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class Unavailable(Exception):
    """The daemon cannot take the request, and has run none of it. The text says why."""


class Down(Unavailable):
    """Nothing listens at the socket."""


class Lost(Unavailable):
    """The request was sent and no reply came: the one case in which it may have run."""


class Silent(Lost):
    """The connection stayed open, and nothing came in time."""

    def __init__(self, pid: int | None) -> None:
        paused = f" (if it is paused: kill -CONT {pid})" if pid else ""
        super().__init__(f"does not answer{paused}")
        self.pid = pid


class Waiter:
    """What a client does while the daemon has its request."""

    def sending(self, daemon: "Connection") -> None:
        pass

    def progress(self, text: str) -> None:
        pass

    def interrupted(self, daemon: "Connection") -> None:
        """Ctrl-C came after the request had gone out. The connection closes next."""


def describe_caller(default_actor: str, cwd: str | None = None) -> "Json":
    """This process, as the `caller` of a request from `cwd` or its own directory."""
    try:
        cwd = cwd or os.getcwd()
    except OSError:
        raise Failure("io", "the working directory is gone. Change to one that exists.") from None
    actor = os.environ.get("STRAUSS_KB_ACTOR") or default_actor
    env = {name: os.environ[name] for name in FORWARDED_ENV if name in os.environ}
    if _has_inline_git_config():
        env["STRAUSS_KB_INLINE_GIT_CONFIG"] = "1"
    env["HOME"] = env.get("HOME") or _account_home()  # never left for the daemon to choose
    for name, value in {"the working directory": cwd, "STRAUSS_KB_ACTOR": actor, **env}.items():
        as_text(os.fsencode(value), name)
    return {"cwd": cwd, "actor": actor, "umask": UMASK, "env": env}


def _has_inline_git_config() -> bool:
    """Copilot CLI gives every command one setting, which our git always has anyway."""
    given = [os.environ.get(f"GIT_CONFIG_{name}") for name in ("COUNT", "KEY_0", "VALUE_0")]
    is_ours = given == ["1", "safe.bareRepository", "explicit"]
    counted, parameters = map(os.environ.get, INLINE_GIT_CONFIG)
    return bool(parameters or (counted and not is_ours))


def _account_home() -> str:
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_dir
    except KeyError:  # as in a container
        return "/"


def use_utf8_paths() -> None:
    """Paths travel as UTF-8 text. Python fixes their encoding at start-up, so start it again."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def as_text(data: bytes, what: str) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        problem = f"{what} is not UTF-8 (at byte {error.start}). Convert it and try again."
        raise Failure("invalid-input", problem) from None


def chosen_route() -> str:
    route = os.environ.get("STRAUSS_KB_DAEMON") or "auto"
    if route not in ROUTES:
        problem = f"STRAUSS_KB_DAEMON is {route!r}. Set it to auto, off or require."
        raise Failure("invalid-input", problem)
    return route


def ask_daemon(
    method: str, params: "Json", writes: "Callable[[], bool]", waiter: Waiter | None = None
) -> "Json | None":
    """The daemon's response, or None when this process should run the request itself.

    `writes` is asked only after a lost connection, so it may import the engine.
    """
    route = chosen_route()
    if route == "off":
        return None
    path = socket_path()
    try:
        with Connection(path, GREETING_SECONDS if route == "auto" else PATIENT_SECONDS) as daemon:
            daemon.greet(params["caller"]["cwd"])
            response = daemon.see_through(method, params, waiter or Waiter())
    except Unavailable as reason:
        if isinstance(reason, Lost) and writes():
            raise Failure(
                "outcome-unknown",
                "the daemon stopped answering during a write, so its outcome is unknown. "
                "Check `strauss-kb log` before you repeat it.",
            ) from None
        if route == "require":
            raise Failure(
                "unavailable",
                f"the daemon at {path!r} {reason}, and STRAUSS_KB_DAEMON is require. "
                "Run `strauss-kb daemon start`, or set it to auto.",
            ) from None
        # pre-commit runs a private copy, whose daemon would hold the socket against the user's.
        if isinstance(reason, Down) and not any(map(os.environ.get, ("CI", "PRE_COMMIT"))):
            from strauss_kb_clients.launch import start_in_background

            start_in_background(path)
        return None
    return None if response["result"] == {"runLocally": True} else response


class Connection:
    """A socket to a daemon of this user, for one request at a time."""

    def __init__(self, path: str, patience: float) -> None:
        self._path = path
        self._patience = patience
        self._greeted_pid: int | None = None
        self._unread = bytearray()

    def __enter__(self) -> "Self":
        try:
            self._socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
            try:
                self._socket.settimeout(self._patience)
                connect(self._socket, self._path)
                if not peer_is_us(self._socket):
                    raise Unavailable("belongs to another user")
            except BaseException:
                self._socket.close()
                raise
        except (FileNotFoundError, ConnectionRefusedError):
            raise Down("is not running") from None
        except OSError as error:
            raise Unavailable(f"cannot be reached ({error.strerror or error})") from None
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def hang_up(self) -> None:
        """From any thread. The daemon drops the request, unless it has begun to publish."""
        try:  # noqa: SIM105 (contextlib is not for the fast path)
            self._socket.shutdown(_socket.SHUT_RDWR)
        except OSError:
            pass

    def greet(self, cwd: str) -> None:
        """Check that the daemon is awake and would answer as we do; then wait while it lives.

        The real request is held back until now, because a paused daemon would run it on waking,
        after we had given up and run it ourselves.
        """
        try:
            seen = os.stat(cwd)
            hello = {"version": VERSION, "cwd": cwd, "device": seen.st_dev, "inode": seen.st_ino}
            theirs = self.request("daemon.hello", hello)["result"]
        except (Lost, Failure, OSError):
            raise Unavailable("does not answer") from None
        if (version := theirs.get("version")) != VERSION:
            raise Unavailable(f"is version {version}, not {VERSION}")
        if theirs.get("installed") != INSTALLED:
            raise Unavailable("belongs to another installation")
        if not theirs["sameDirectory"]:
            raise Unavailable("sees another directory here")
        self._greeted_pid = theirs.get("pid")
        self._socket.settimeout(PING_SECONDS)

    def request(self, method: str, params: "Json") -> "Json":
        """The response, which has a `result`. An error response is raised as a Failure."""
        self.send(method, params)
        return self.receive()

    def see_through(self, method: str, params: "Json", waiter: Waiter) -> "Json":
        """`request`, for work that takes time."""
        waiter.sending(self)
        self.send(method, params)
        try:
            return self.receive(waiter.progress)
        except KeyboardInterrupt:
            waiter.interrupted(self)
            raise
        except Failure as failure:
            if failure.code == "cancelled":
                raise Unavailable("stopped before it had done the work") from None
            raise

    def send(self, method: str, params: "Json", request_id: int = 1) -> None:
        line = encode({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params})
        if len(line) > MAX_MESSAGE_BYTES:
            raise Unavailable("takes no request this large")
        unsent = memoryview(line + b"\n")
        try:
            while unsent:
                unsent = unsent[self._while_alive(self._socket.send, unsent) :]
        except OSError:
            # The daemon runs nothing before the newline.
            raise Unavailable("did not take the request") from None

    def receive(self, progress: "Callable[[str], None]" = lambda _: None) -> "Json":
        try:
            while (response := decode(self._read_line())).get("method") == "request.progress":
                progress(response["params"]["text"])
            if "result" not in response and "error" not in response:
                raise ValueError("not a JSON-RPC response")
        except TimeoutError:
            raise Silent(peer_pid(self._socket)) from None
        except (OSError, ValueError):
            raise Lost("did not reply") from None
        if error := response.get("error"):
            raise Failure(error.get("data", {}).get("code", "internal"), error["message"])
        return response

    def _read_line(self) -> bytearray:
        chunk: bytes | bytearray = self._unread
        while b"\n" not in chunk:
            if not (chunk := self._while_alive(self._socket.recv, 65536)):
                raise ConnectionResetError
            self._unread += chunk
        line, _, self._unread = self._unread.partition(b"\n")
        return line

    def _while_alive(self, transfer: "Callable[[Any], T]", argument: object) -> "T":
        """Send or receive, waiting for a busy daemon but not for a paused one."""
        patience = FINISHING_SECONDS
        while True:
            try:
                return transfer(argument)
            except TimeoutError:
                if self._greeted_pid is None or patience <= 0:
                    raise
            try:
                with Connection(self._path, PATIENT_SECONDS) as second:
                    pid = second.request("daemon.ping", {})["result"].get("pid")
            except Silent:
                patience = 0  # after one more look, in case the reply came meanwhile
            except (Unavailable, Failure):
                patience -= PING_SECONDS
            else:  # another pid is a successor, which says nothing about ours
                patience = (
                    FINISHING_SECONDS if pid == self._greeted_pid else patience - PING_SECONDS
                )


# The `json` package imports `re`, which costs as much as starting Python. These call the C
# functions behind it.


class _ScannerSettings:
    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def encode(message: "Json") -> bytes:
    encoder = _json.make_encoder(
        None, repr, _json.encode_basestring, None, ":", ",", False, False, True
    )
    return "".join(encoder(message, 0)).encode()


def decode(line: bytes | bytearray) -> "Json":
    try:
        message, _ = _json.make_scanner(_ScannerSettings)(line.decode(), 0)  # type: ignore[arg-type]
    except (StopIteration, SystemError):  # how the bare scanner reports bad input
        message = None
    if not isinstance(message, dict):
        raise ValueError("not a JSON object")
    return message
