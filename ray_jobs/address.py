"""The address that the endpoint listens on, checked before anything slow starts."""

import errno
import ipaddress
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

from crs_core.errors import UserError


@dataclass(frozen=True)
class Address:
    ip: ipaddress.IPv4Address | ipaddress.IPv6Address
    port: int

    @classmethod
    def resolve(cls, host: str, port: int) -> Self:
        if not 0 <= port <= 65535:
            raise UserError(f"--port {port} is not a port. Choose one from 0 to 65535.")
        try:
            found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise UserError(f'--host "{host}" is not an address. Try 127.0.0.1.') from None
        # IPv4 first: `localhost` may have both, and containers often lack IPv6.
        ips = [ipaddress.ip_address(entry[4][0]) for entry in found]
        return cls(min(ips, key=lambda ip: ip.version), port)

    @property
    def url(self) -> str:
        """Where a client on this machine reaches it."""
        if self.ip.version == 6:
            return f"http://[{'::1' if self.ip.is_unspecified else self.ip}]:{self.port}"
        return f"http://{'127.0.0.1' if self.ip.is_unspecified else self.ip}:{self.port}"

    @contextmanager
    def reserved(self) -> Iterator[Self]:
        """Keeps the port for Serve's proxy, and picks a free one for port 0.

        The proxy binds with SO_REUSEPORT, so two servers started together would otherwise both
        succeed and split the requests. A socket that is bound but doesn't listen gets none.
        """
        family = socket.AF_INET6 if self.ip.version == 6 else socket.AF_INET
        with socket.socket(family) as holder:
            try:
                with socket.create_server((str(self.ip), self.port), family=family) as probe:
                    port = probe.getsockname()[1]
                holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
                # On only for the bind: it passes closed connections, but would let a probe pass.
                holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                holder.bind((str(self.ip), port))
                holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
            except OSError as error:
                raise UserError(self._refusal(error.errno or 0)) from None
            yield replace(self, port=port)

    def _refusal(self, code: int) -> str:
        if code == errno.EADDRINUSE:
            return f"Port {self.port} is taken. Stop what is using it, or choose another --port."
        if code == errno.EADDRNOTAVAIL:
            return f"--host {self.ip} is not an address of this machine. Try 127.0.0.1."
        return (
            f"Can't listen on {self.ip}, port {self.port}: {os.strerror(code)}. "
            "Choose another --host or --port."
        )
