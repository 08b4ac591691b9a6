"""Start the databases that tests connect to, on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg2
import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command, is_ready, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as server:
        try:
            deadline = time.monotonic() + 180
            while not is_ready():
                assert server.poll() is None and time.monotonic() < deadline, f"{command} did not start"
                time.sleep(0.2)
            yield
        finally:
            server.kill()


@contextmanager
def postgres(setup):
    """Run `setup` as the superuser, and give the port."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found or os.name == "nt":
        is_required = os.environ.get("CI") and sys.platform == "linux"
        (pytest.fail if is_required else pytest.skip)("this needs PostgreSQL's initdb, on Linux or macOS")
    programs, port = Path(found).resolve().parent, free_port()
    # PostgreSQL refuses to run as root, and another user cannot enter pytest's folders.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run([programs / program, "-D", "data", *arguments], cwd=folder, user=user, check=True)

        run("initdb", "-U", "postgres", "--auth-local=trust", "--auth-host=scram-sha-256", "--no-sync")
        run("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F", "start")
        try:
            with psycopg2.connect(host=folder, port=port, user="postgres") as connection:
                connection.cursor().execute(setup)
            connection.close()
            yield port
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
