"""Real parts for tests to build on. The fixtures that hand them out are in conftest.py."""

from support.daemon import Daemon, stop_daemons
from support.driver import CliKb, DirectKb, Kb, Outcome, SocketKb, ToolError
from support.environment import hermetic_env, program, short_directory
from support.repo import Repo
from support.rpc import RpcClient, RpcError

__all__ = [
    "CliKb",
    "Daemon",
    "DirectKb",
    "Kb",
    "Outcome",
    "Repo",
    "RpcClient",
    "RpcError",
    "SocketKb",
    "ToolError",
    "hermetic_env",
    "program",
    "short_directory",
    "stop_daemons",
]
