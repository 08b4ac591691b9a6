import subprocess
import sys
import zipfile
from pathlib import Path
from threading import Thread

import pytest
from chat_server import ChatServer

PLUGINS = Path(__file__).parents[2] / "plugins"


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """By plugin, a folder that holds its unpacked wheel. On PYTHONPATH, that is an installation."""
    folders = {}
    for name in ("abbreviations", "synthesize"):
        folder = tmp_path_factory.mktemp(name)
        build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
        subprocess.run(build, cwd=PLUGINS / name, check=True, capture_output=True)
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            wheel.extractall(folder)
        folders[name] = str(folder)
    return folders


@pytest.fixture
def server():
    with ChatServer() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
