"""Every port is on loopback, unless the endpoint has a key."""

import ipaddress
import os
import socket

from crs_core.errors import UserError

KEY_VARIABLE = "CRS_API_KEY"


def api_key() -> str:
    """Empty when there is none."""
    return os.environ.get(KEY_VARIABLE, "").strip()


def refuse_open_access(host: str | None, subject: str) -> None:
    """For an endpoint without a key."""
    if not _is_loopback(host):
        raise UserError(
            f"{subject} lets other machines in. Set {KEY_VARIABLE} to a secret that clients "
            'must send as "Authorization: Bearer <key>".'
        )


def refuse_open_proxy() -> None:
    """For an endpoint without a key. A proxy's address can't change while Serve runs."""
    if address := proxy_address():
        refuse_open_access(address[0], f"This cluster's Serve proxy, on {address[0]},")


def proxy_address() -> tuple[str, int] | None:
    """None if Serve isn't running. Without the dashboard, it has no public way to ask."""
    from ray.serve.context import _get_global_client

    running = _get_global_client(raise_if_no_controller_running=False)
    return (running.http_config.host, running.http_config.port) if running else None


def keep_replica_on_loopback() -> None:
    """Call it in a replica's constructor. It does nothing where the rest of Ray is reachable.

    Serve then binds a gRPC port for the replica to every interface, and has no setting for that.
    """
    import ray
    from ray.serve._private import replica

    bind = getattr(replica, "add_port_to_grpc_server", None)
    if bind and (host := ray.util.get_node_ip_address()) == "127.0.0.1":
        replica.add_port_to_grpc_server = lambda server, at: bind(server, at.replace("[::]", host))


def _is_loopback(host: str | None) -> bool:
    try:
        found = socket.getaddrinfo(host, None) if host else []
    except (OSError, UnicodeError):
        return False
    return bool(found) and all(ipaddress.ip_address(entry[4][0]).is_loopback for entry in found)
