"""Servers on the loopback interface that stand in for other repositories' hosts."""

import socketserver
import subprocess
import threading
from contextlib import contextmanager


class Host(socketserver.ThreadingTCPServer):
    """Calls `answer(connection)` for each client, and counts them."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), None)
        self.answer = answer
        self.connections = 0
        self.address = f"127.0.0.1:{self.server_address[1]}"

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def finish_request(self, request, client_address):
        self.answer(request)


@contextmanager
def hosting(answer):
    with Host(answer) as host:
        threading.Thread(target=host.serve_forever, args=(0.01,)).start()
        try:
            yield host
        finally:
            host.shutdown()


def git_daemon(folder):
    """Serves the repositories in `folder` over git://."""

    def answer(connection):
        command = ["git", "daemon", "--inetd", "--export-all", f"--base-path={folder}"]
        subprocess.run([*command, "--log-destination=none"], stdin=connection, stdout=connection)

    return answer


def silence(connection):
    """Listens until the client goes away."""
    connection.settimeout(60)
    while connection.recv(4096):
        pass


def hang_up(connection):
    connection.recv(4096)


def deny(connection):
    connection.recv(4096)
    connection.sendall(b"0015ERR access denied")
