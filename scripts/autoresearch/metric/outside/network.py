"""A server keeps what an experiment does to it. So a command may connect only to those that it starts itself.

An agent, which may well run the changed code, can also reach its model and the web.
"""

import errno
import os
import re
import socket
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from itertools import filterfalse
from pathlib import Path

import psutil

from autoresearch.metric.outside.seccomp import Call

OFFLINE = {
    **{"UV_OFFLINE": "1", "HF_HUB_OFFLINE": "1", "CARGO_NET_OFFLINE": "true", "PIP_DISABLE_PIP_VERSION_CHECK": "1"},
    **{"npm_config_offline": "true", "npm_config_update_notifier": "false"},
}
"""These programs would ask whether what they have is still the latest."""
OF_THE_SYSTEM = re.compile(
    r"nscd|systemd|mDNSResponder|syslog|launchd|dbus|/bus$|/sss/|winbind|avahi|/dev/log$"
    r"|X11-unix|wayland|pulse|pipewire|nvidia|cuda"
)
"""The sockets for names, logs, the screen, sound and the GPU."""
NAME_LOOKUP = 53
OF_AGENTS = {NAME_LOOKUP, 80, 443, 1234, 11434}
"""The last two are LM Studio's and Ollama's."""
OF_A_MODEL = re.compile("anthropic|claude|openai|codex|gemini|google|ollama|llm|proxy", re.IGNORECASE)
URL_PORT = re.compile(r"\b(?:https?|socks\w*)://[^\s/]+:(\d+)")
LISTENING = "0A"


class Connections:
    """Those of one command. Any server may be reached at the `open_ports`, and `refused` is told each other one."""

    def __init__(self, open_ports: Collection[int], refused: Callable[[str], None]) -> None:
        self._open_ports = open_ports
        self._started_ns = time.time_ns()
        self._refused = refused
        self._own_sockets: set[str] = set()
        self._own_names: set[str] = set()
        self._own_addresses: set[bytes] = set()
        """A benchmark may connect to these very often, so they are known at a glance."""

    def answer(self, call: Call) -> int:
        address = call.memory(1, min(call.arguments[2], 128))
        family = int.from_bytes(address[:2], sys.byteorder)
        if call.name == "bind":
            self._own_sockets.add(str(call.opened.stat().st_ino))
            self._own_names.update([_socket_name(address)] if family == socket.AF_UNIX else [])
        elif address in self._own_addresses:
            return 0
        elif family == socket.AF_UNIX:
            return self._to_name(_socket_name(address), call.pid)
        elif family in (socket.AF_INET, socket.AF_INET6) and b"TCP" in os.getxattr(call.opened, "system.sockprotoname"):
            return self._to_port(address, family, call.pid)
        return 0

    def _to_name(self, name: str, pid: int) -> int:
        if name in self._own_names or OF_THE_SYSTEM.search(name):
            return 0
        if name.startswith("@"):
            is_there = f" {name}\n" in Path(f"/proc/{pid}/net/unix").read_text(errors="replace")
            return self._refuse(name) if is_there else 0
        file = Path(f"/proc/{pid}/{'root' if name.startswith('/') else 'cwd'}/{name}")
        return self._refuse(name) if file.is_socket() and file.stat().st_ctime_ns < self._started_ns else 0

    def _to_port(self, address: bytes, family: int, pid: int) -> int:
        host = IPv4Address(address[4:8]) if family == socket.AF_INET else IPv6Address(address[8:24])
        host, port = getattr(host, "ipv4_mapped", None) or host, int.from_bytes(address[2:4])
        if port in self._open_ports:
            return 0
        if not is_this_machine(host):
            return self._refuse(f"{host}:{port}")
        if not (listeners := set(_listeners(port, pid))):
            return errno.ECONNREFUSED  # the command may be waiting for its own server
        if listeners.isdisjoint(self._own_sockets):
            return self._refuse(f"{host}:{port}")
        self._own_addresses.add(address)
        return 0

    def _refuse(self, server: str) -> int:
        self._refused(server)
        return errno.EACCES


def agent_ports(started_by: str) -> set[int]:
    """With those of the addresses in its command and its script, and in variables that are for models."""
    texts = [started_by, *(value for name, value in os.environ.items() if OF_A_MODEL.search(name))]
    return OF_AGENTS.union(map(int, URL_PORT.findall("\n".join(texts))))


def is_this_machine(host: IPv4Address | IPv6Address) -> bool:
    if host.is_loopback or host.is_unspecified:
        return True
    addresses = (each for interface in psutil.net_if_addrs().values() for each in interface)
    own = (each.address for each in addresses if each.family in (socket.AF_INET, socket.AF_INET6))
    return any(host == ip_address(address.partition("%")[0]) for address in own)


def servers_here() -> tuple[set[int], set[str]]:
    """Their ports and their files. Each process is asked, since macOS gives the whole list only to root."""
    ports, files = set(), set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            for each in process.net_connections("all"):
                if each.status == psutil.CONN_LISTEN:
                    ports.add(each.laddr.port)
                elif isinstance(each.laddr, str) and each.laddr.startswith("/"):
                    files.add(os.path.realpath(each.laddr))
    return ports, set(filterfalse(OF_THE_SYSTEM.search, files))


def socket_files() -> set[Path]:
    """Those of all users' servers, on Linux."""
    names = {each.laddr for each in psutil.net_connections("unix") if isinstance(each.laddr, str)}
    files = (Path(name) for name in names if name.startswith("/") and not OF_THE_SYSTEM.search(name))
    return {file.resolve() for file in files if file.is_socket()}


def _socket_name(address: bytes) -> str:
    """An abstract one starts with a zero, which is written @."""
    name = address[2:]
    return os.fsdecode(name.replace(b"\0", b"@") if name.startswith(b"\0") else name.partition(b"\0")[0])


def _listeners(port: int, pid: int) -> Iterator[str]:
    """The numbers of their sockets."""
    for table in ("tcp", "tcp6"):
        with suppress(FileNotFoundError):  # IPv6 may be turned off
            rows = map(str.split, Path(f"/proc/{pid}/net/{table}").read_text().splitlines())
            yield from (row[9] for row in rows if row[3] == LISTENING and row[1].endswith(f":{port:04X}"))
