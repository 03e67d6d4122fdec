import json
import os
import sys

from mcrcon import MCRcon

host, port = os.environ["NETCONFORM_HOST"], int(os.environ["NETCONFORM_PORT"])
client = MCRcon(host, os.environ["NETCONFORM_PASSWORD"], port, timeout=2)

for line in sys.stdin:
    operation = json.loads(line)
    result: dict[str, object] = {"unsupported": True}
    try:
        if operation["op"] == "login":
            client.connect()
            result = {"ok": True}
        elif operation["op"] == "command":
            result = {"ok": True, "value": client.command(operation["text"])}
    except Exception as error:  # noqa: BLE001 - any exception is the library's report of a failure
        result = {"ok": False, "error": repr(error)}
    print(json.dumps(result), flush=True)
