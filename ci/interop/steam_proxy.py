"""Runs source-query-proxy in front of a server: `steam_proxy.py HOST:PORT`."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

host, port = sys.argv[1].split(":")
network = {
    "server_ip": host,
    "server_port": int(port),
    "bind_ip": os.environ["NETCONFORM_HOST"],
    "bind_port": int(os.environ["NETCONFORM_PORT"]),
}
folder = tempfile.mkdtemp(dir=".")
Path(folder, "proxy.yaml").write_text(json.dumps({"servers": {"only": {"meta": {}, "network": network}}}))
settings = {"SQPROXY_CONFDIR_0": folder, "SQPROXY_PIDDIR": folder}
sys.exit(subprocess.call([Path(sys.executable).with_name("sqproxy"), "run"], env=os.environ | settings))
