"""An adapter for `netconform run rcon/client`, around a small TCP client that stands for your library."""

import json
import os
import queue
import socket
import sys
import threading


class Client:
    def __init__(self, host: str, port: int, key: str) -> None:
        self.socket = socket.create_connection((host, port))
        self.replies: queue.Queue[tuple[str, str]] = queue.Queue()
        threading.Thread(target=self.read, daemon=True).start()
        self.send(f"AUTH {key}")
        self.take("AUTH")

    def send(self, text: str) -> None:
        self.socket.sendall(f"RCON 1 {text}\0".encode())

    def read(self) -> None:
        buffer = b""
        try:
            while chunk := self.socket.recv(65536):
                *messages, buffer = (buffer + chunk).split(b"\0")
                for message in messages:
                    kind, _, text = message.decode().removeprefix("RCON 1 ").partition(" ")
                    if kind == "PING":
                        self.send("PONG")
                    elif kind in ("AUTH", "ERR", "LOG"):
                        self.replies.put((kind, text))
        except OSError:
            pass
        self.replies.put(("ERR", "the connection is closed"))

    def take(self, wanted: str) -> str:
        kind, text = self.replies.get()
        if kind != wanted:
            raise ConnectionError(text)
        return text


def main() -> None:
    client = None
    for line in sys.stdin.buffer:
        operation = json.loads(line)
        result: dict[str, object] = {"ok": True}
        try:
            if operation["op"] == "login":
                host, port = os.environ["NETCONFORM_HOST"], int(os.environ["NETCONFORM_PORT"])
                client = Client(host, port, os.environ["NETCONFORM_PASSWORD"])
            elif operation["op"] == "command" and client:
                client.send(f"CMD {operation['text']}")
                result["value"] = client.take("LOG")
            elif operation["op"] == "log" and client:
                result["value"] = client.take("LOG")
            else:
                result = {"unsupported": True}
        except OSError as error:
            result = {"ok": False, "error": str(error)}
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
