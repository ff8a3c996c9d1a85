"""A Ray head with a dashboard, and a further node for each request that appears in HOME.

`ray start --address` refuses to join a head that is held to loopback, so this starts them itself.
"""

import json
import os
import sys
import time
from itertools import count
from pathlib import Path

from ray.cluster_utils import Cluster


def main(port):
    head = {"include_dashboard": True, "dashboard_host": "127.0.0.1", "dashboard_port": port}
    head["dashboard_agent_listen_port"] = 0
    cluster, usual = Cluster(initialize_head=True, head_node_args=head), dict(os.environ)
    print("The head is up.", flush=True)
    for number in count():
        request = Path.home() / f"node-{number}.json"
        while not request.exists():
            time.sleep(0.1)
        os.environ.update(usual | json.loads(request.read_text()))
        node = cluster.add_node(
            runtime_env_dir_name=f"environments-{number}"
        )  # As if on its own disk.
        pids = [each.process.pid for kind in node.all_processes.values() for each in kind]
        print(f"Node {number} is {json.dumps(pids)}.", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
