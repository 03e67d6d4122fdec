import json
import socket
import subprocess
from urllib.request import urlopen

import pytest


@pytest.fixture
def mock():
    command = ["netconform", "mock", "rcon", "--admin", "0", "--set", "password=hunter2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        yield json.loads(process.stdout.readline())["listening"]
        process.terminate()


def post(mock, path, body):
    with urlopen(f"http://{mock['admin']}{path}", json.dumps(body).encode()) as response:
        return json.load(response)


def test_a_busy_server(mock):
    post(mock, "/rules", {"received": {"type": "auth"}, "reply": {"type": "err", "text": "Busy"}})
    with socket.create_connection(mock["tcp"].split(":")) as client:
        client.sendall(b"RCON 1 AUTH hunter2\0")
        assert client.recv(100) == b"RCON 1 ERR Busy\0"
    assert post(mock, "/expect", {"received": {"type": "auth"}})["count"] == 1
