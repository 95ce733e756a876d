"""`strauss-kb`: hand the arguments to the daemon or the engine, and print what comes back.

A call through the daemon should cost little more than starting Python. So this module and those
it imports at the top use only `sys`, `os`, `_signal`, `_socket` and `_json`; not even `typing`.
"""

import _signal  # type: ignore[import-not-found]
import os
import sys

from strauss_kb_clients.connection import (
    Connection,
    Failure,
    Waiter,
    as_text,
    ask_daemon,
    describe_caller,
    use_utf8_paths,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from strauss_kb_clients.connection import Json

MAX_STDIN_BYTES = 8 * 1024 * 1024
MAX_COLUMNS = 10_000
EXIT_INTERRUPTED = 130
QUIET_SECONDS = 1.2  # a little longer than the engine waits to say how far it has come
ERASE_LINE = "\x1b[K"


class _Onlooker(Waiter):
    """The person who waits: shown progress on a terminal, and told what their Ctrl-C did."""

    def __init__(self, argv: list[str]) -> None:
        self.argv = argv
        self.sees_progress = os.isatty(2) and os.environ.get("TERM") != "dumb"
        self._is_showing = False

    def progress(self, text: str) -> None:
        if self.sees_progress:
            line = "".join(filter(str.isprintable, f"strauss-kb: {text}"))
            _write(2, f"\r{line[: (os.get_terminal_size(2).columns or 80) - 1]}{ERASE_LINE}")
            self._is_showing = True

    def wait(self) -> None:
        """Work that cannot count its steps, such as a first load, still shows that it is alive."""
        if self.sees_progress:
            _signal.signal(_signal.SIGALRM, self._show_life)
            _signal.setitimer(_signal.ITIMER_REAL, QUIET_SECONDS)

    def _show_life(self, *_: object) -> None:
        if not self._is_showing:
            self.progress("working")

    def clear(self) -> None:
        if self.sees_progress:
            _signal.setitimer(_signal.ITIMER_REAL, 0)
        if self._is_showing:
            _write(2, f"\r{ERASE_LINE}")
            self._is_showing = False

    def read_stdin(self) -> str:
        self.clear()  # the person may be typing it
        text = _read_stdin()
        self.wait()
        return text

    def interrupted(self, daemon: Connection) -> None:
        from strauss_kb_clients.interrupts import stop_in_daemon

        self.tell(*stop_in_daemon(daemon, self.argv))

    def tell(self, outcome: str, result: "Json | None" = None) -> None:
        self.clear()
        if result:
            _write(1, result["stdout"])
            _write(2, result["stderr"])
        _write(2, outcome and f"strauss-kb: {outcome}\n")


def main() -> None:
    use_utf8_paths()
    try:
        exit_code = _run_and_print()
    except KeyboardInterrupt:
        exit_code = EXIT_INTERRUPTED
    if _is_hook(sys.argv[1:]):
        exit_code = 0  # some runtimes deny the agent's tool call otherwise
    os._exit(exit_code)  # tearing the interpreter down would add a tenth to the call


def _run_and_print() -> int:
    try:
        argv = [as_text(os.fsencode(word), "an argument") for word in sys.argv[1:]]
        stdout, stderr, exit_code = _run(argv)
    except Failure as failure:
        stdout, stderr, exit_code = "", _error_line(failure.message), 1
    if problem := _write(1, stdout):
        stderr, exit_code = stderr + _error_line(f"cannot write the output: {problem}."), 1
    _write(2, stderr)
    return exit_code


def _run(argv: list[str]) -> tuple[str, str, int]:
    if argv[:1] == ["daemon"] or argv[:2] == ["--json", "daemon"]:
        from strauss_kb_clients import daemon_verbs

        argv.remove("daemon")
        return daemon_verbs.run(argv)
    if _verb(argv) == "watch":
        from strauss_kb_clients import watch_verb

        return watch_verb.run(argv)
    if _is_hook(argv):
        return _run_hook(argv), "", 0
    onlooker = _Onlooker(argv)
    try:
        onlooker.wait()
        return _ask(onlooker, None)
    finally:
        onlooker.clear()


def _is_hook(argv: list[str]) -> bool:
    return argv[:1] == ["hook"] and not os.isatty(0) and "--help" not in argv and "-h" not in argv


def _verb(argv: list[str]) -> str | None:
    words = iter(argv)
    for word in words:
        if word == "--bundle":
            next(words, None)
        elif word != "--json" and not word.startswith("--bundle="):
            return word
    return None


def _run_hook(argv: list[str]) -> str:
    """Whatever goes wrong, the agent's tool call proceeds, and the agent hears nothing."""
    onlooker = _Onlooker(argv)
    onlooker.sees_progress = False
    try:
        return _ask(onlooker, _read_stdin().strip() or "{}")[0]
    except Exception:
        return ""


def _ask(onlooker: _Onlooker, stdin: str | None) -> tuple[str, str, int]:
    argv, caller = onlooker.argv, describe_caller("unknown")
    if os.isatty(1):
        caller["terminal"] = _terminal()
    params: Json = {"argv": argv, "caller": caller} | ({"stdin": stdin} if stdin else {})
    if onlooker.sees_progress:
        params["progress"] = True
    while response := ask_daemon("cli.run", params, lambda: _writes(argv), onlooker):
        result = response["result"]
        if "needStdin" not in result:
            return result["stdout"], result["stderr"], result["exitCode"]
        params["stdin"] = onlooker.read_stdin()
    return _run_directly(onlooker, caller, params.get("stdin"))


def _run_directly(
    onlooker: _Onlooker, described: "Json", stdin: str | None
) -> tuple[str, str, int]:
    import gc

    gc.set_threshold(200_000, 2)  # loading makes no garbage, though parsing many files does

    import msgspec

    from strauss_kb.caller import Caller
    from strauss_kb.core.disk.errand import Errand
    from strauss_kb.engine import Engine
    from strauss_kb.errors import NeedStdin
    from strauss_kb_clients.keyboard import Keyboard

    engine, errand, argv = Engine(), Errand(show=onlooker.progress), onlooker.argv
    caller = msgspec.convert(described, Caller)
    keyboard = Keyboard(onlooker.clear) if os.isatty(0) else None
    while True:
        try:
            with errand.running():
                output = engine.run_cli(argv, caller, stdin, keyboard)
            return output.stdout, output.stderr, output.exit_code
        except NeedStdin:
            stdin = onlooker.read_stdin()
        except KeyboardInterrupt:
            from strauss_kb_clients.interrupts import stopped_here

            onlooker.tell(stopped_here(argv, has_published=errand.has_published))
            raise


def _writes(argv: list[str]) -> bool:
    from strauss_kb.dispatch.argv import is_unsafe_to_repeat

    return is_unsafe_to_repeat(argv)


def _terminal() -> "Json":
    return {
        "columns": min(os.get_terminal_size(1).columns or 80, MAX_COLUMNS),
        "color": not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb",
    }


def _read_stdin() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    try:
        data = sys.stdin.buffer.read(MAX_STDIN_BYTES + 1)
    except OSError as error:
        raise Failure("io", f"cannot read standard input: {error.strerror}.") from None
    if len(data) > MAX_STDIN_BYTES:
        problem = f"standard input is over {MAX_STDIN_BYTES >> 20} MiB. Send less at a time."
        raise Failure("too-large", problem)
    return as_text(data, "standard input").removeprefix("\ufeff")


def _write(descriptor: int, text: str) -> str | None:
    """Write UTF-8 whatever the locale. Returns what went wrong, if the user should hear of it."""
    data = memoryview(text.encode(errors="backslashreplace"))
    try:
        while data:
            data = data[os.write(descriptor, data) :]
    except BrokenPipeError:  # `| head` has seen enough
        pass
    except OSError as error:
        return error.strerror
    return None


def _error_line(message: str) -> str:
    return f"strauss-kb: error: {message}\n"
