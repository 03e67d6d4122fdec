"""The adapter protocol, for the Python adapters here."""

import json
import os
import sys
from collections.abc import Callable
from typing import Any

ADDRESS = (os.environ["NETCONFORM_HOST"], int(os.environ["NETCONFORM_PORT"]))
Operations = dict[str, Callable[[dict[str, Any]], Any]]


def serve(operations: Operations) -> None:
    for line in sys.stdin:
        operation = json.loads(line)
        result: dict[str, Any] = {"unsupported": True}
        if operation["op"] in operations:
            try:
                result = {"ok": True, "value": operations[operation["op"]](operation)}
            except Exception as error:  # noqa: BLE001 - whatever the library raises is its way to report a failure
                result = {"ok": False, "error": repr(error)}
        print(json.dumps(result, default=str), flush=True)
