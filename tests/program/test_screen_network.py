"""--screen-team over TCP, between network namespaces that these tests make and remove."""

import os
import subprocess
from dataclasses import dataclass

import pytest
from driver import HAS_MPI, cube

pytestmark = pytest.mark.long
HOSTS = 4
SUBNET = "10.77.0.0/24"
SCREEN = f"-e {cube(4)} --screen --screen-team 2"


def sh(command):
    subprocess.run(command.split(), check=True, capture_output=True)


def address(host):
    return f"10.77.0.{host + 1}"


@dataclass
class Network:
    """Hosts round one switch. Each is a namespace, named like the host."""

    hosts: list[str]
    switch: str

    def build(self):
        sh(f"ip -n {self.switch} link add name switch up type bridge")
        for k, host in enumerate(self.hosts):
            sh(f"ip netns add {host}")
            sh(f"ip -n {host} link add name eth0 type veth peer name port{k} netns {self.switch}")
            sh(f"ip -n {self.switch} link set dev port{k} master switch up")
            sh(f"ip -n {host} address add {address(k)}/24 dev eth0")
            for device in ("lo", "eth0"):
                sh(f"ip -n {host} link set dev {device} up")

    def slow(self, first, second, rate):
        """What these two send each other takes a cable of its own, with that rate."""
        here, there = self.hosts[first], self.hosts[second]
        sh(f"ip -n {here} link add name thin type veth peer name thin netns {there}")
        for host, other in ((here, second), (there, first)):
            sh(f"ip -n {host} link set dev thin up")
            sh(f"ip -n {host} route add {address(other)}/32 dev thin")
            sh(f"tc -n {host} qdisc add dev thin root tbf rate {rate} burst 20k latency 1s")

    def launch(self, folder):
        """The keywords that start a rank on each host."""
        agent = folder / "enter"
        agent.write_text(
            '#!/bin/sh\nhost=$1; shift\nexec ip netns exec "$host" unshare --uts '
            'sh -c "hostname $host; $*"\n'
        )
        agent.chmod(0o755)
        (folder / "hosts").write_text("".join(f"{host} slots=1\n" for host in self.hosts))
        settings = {
            "plm_rsh_agent": str(agent),
            "plm_rsh_no_tree_spawn": "1",
            "orte_default_hostfile": str(folder / "hosts"),
            "btl": "self,tcp",
            "btl_tcp_if_include": SUBNET,
            "oob_tcp_if_include": SUBNET,
            "hwloc_base_binding_policy": "none",
            "rtc": "^hwloc",
        }
        enter = ["ip", "netns", "exec", self.hosts[0], "unshare", "--uts", "sh", "-c"]
        return {
            "ranks": len(self.hosts),
            "env": {f"OMPI_MCA_{key}": value for key, value in settings.items()},
            "prefix": [*enter, f'hostname {self.hosts[0]}; exec "$@"', "sh"],
        }


@pytest.fixture
def network():
    stem = f"comd{os.getpid()}"
    made = Network([f"{stem}-{k}" for k in range(HOSTS)], f"{stem}-switch")
    if not HAS_MPI or "OpenRTE" not in subprocess.getoutput("orted --help; orterun --version"):
        pytest.skip("these tests start their hosts by the means of Open MPI 4")
    if subprocess.getstatusoutput(f"ip netns add {made.switch}")[0] != 0:
        pytest.skip("network namespaces need iproute2 and the rights of root")
    try:
        made.build()
        yield made
    finally:
        for name in (*made.hosts, made.switch):
            subprocess.run(["ip", "netns", "delete", name], check=False)


def test_a_screen_names_the_one_slow_link(comd, network):
    network.slow(1, 3, "10mbit")
    run = comd(f"{SCREEN} -N 20 --slow-below 0.4 --duration 12", **network.launch(comd.folder))
    assert [(e["host"], e["status"]) for e in run.report["screen"]] == [
        (host, "ok") for host in network.hosts
    ]
    assert [(link["status"], link["hosts"]) for link in run.report["links"]] == [
        ("slow", [network.hosts[1], network.hosts[3]])
    ]
    assert run.results["verdict"] == "WARN"
