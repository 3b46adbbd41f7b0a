"""Hosts with networks and clocks of their own stream to one relay."""
import re
from pathlib import Path

from harness import CTRACE, calls_of
from lttng_harness import IS_ROOT, OWN_SHM, LttngCase, side_by_side
from service_harness import SERVICE, served, wait_until

load_tests = side_by_side

RELAY = "192.0.2.1"
# Each host's address, and how many seconds its monotonic clock and its boot clock are ahead.
HOSTS = {"north": ("192.0.2.2", 3_000_000, 4_000_000), "south": ("192.0.2.3", 700, 90_000)}
TURNS = ["north", "south", "south", "north", "north", "north", "south"] * 6


class ManyHosts(LttngCase):
    def setUp(self):
        super().setUp()
        self.namespace("--net", "--time")
        self.compile(SERVICE)
        # The relay's network, whose only links lead to the hosts.
        network = self.start(*self.namespace("--net"), "sh", "-c", "echo ready && exec cat")
        self.assertEqual(network.stdout.readline(), "ready\n")
        self.network = network.pid
        self.in_network = ["nsenter", f"--target={network.pid}", "--net",
                           *["--user", "--preserve-credentials"] * (not IS_ROOT)]
        self.execute(*self.in_network, "sh", "-c",
                     f"ip link set lo up && ip address add {RELAY} dev lo")
        # A relay that takes itself for root makes a folder in /run, and gives it to a group.
        self.start(*self.in_network, "unshare", "--mount",
                   "sh", "-c", 'mount -t tmpfs none /run && exec "$@"', "sh",
                   *self.as_user, "lttng-relayd", "--group=root", "-o", self.dir / "relay",
                   f"--control-port=tcp://{RELAY}:5342", f"--data-port=tcp://{RELAY}:5343",
                   "--live-port=tcp://127.0.0.1:5344")
        sockets = Path(f"/proc/{network.pid}/net/tcp")
        wait_until(lambda: sockets.read_text().count(" 0A ") == 3, "lttng-relayd")

    def start_host(self, name, mode):
        address, monotonic, boottime = HOSTS[name]
        script = f"""
            ip link add uplink type veth peer name {name} netns {self.network}
            nsenter --target={self.network} --net sh -c \
                'ip address add {RELAY} peer {address} dev {name} && ip link set {name} up'
            ip address add {address} peer {RELAY} dev uplink
            ip link set uplink up
            ip link set lo up
            hostname {name}
            {OWN_SHM}
            exec unshare --pid --fork --mount-proc \
                --time --monotonic={monotonic} --boottime={boottime} "$@"
        """
        return self.start_service(*self.in_network, "unshare", "--net", "--uts", "--mount",
                                  "sh", "-ec", script, "sh",
                                  CTRACE, "record", f"--lttng={mode}", f"--lttng-url=net://{RELAY}")

    def check(self, *modes):
        services = {name: self.start_host(name, mode) for name, mode in zip(HOSTS, modes)}
        for name in TURNS:
            services[name].serve(1)
        self.assertEqual([service.finish()[0] for service in services.values()], [0, 0])

        origins = [int(re.search(rb"offset = (\d+)", path.read_bytes())[1])
                   for path in (self.dir / "relay").rglob("metadata")]
        self.assertAlmostEqual((max(origins) - min(origins)) / 1e9,
                               HOSTS["north"][1] - HOSTS["south"][1], delta=1)

        report = self.report("relay")
        self.assertEqual(calls_of(report), {**served(len(TURNS)), "main": 2, "serve": 2})
        self.assertTrue(report["complete"])
        events = self.timeline("relay")
        hosts = {event["pid"]: re.search("|".join(HOSTS), event["args"]["name"])[0]
                 for event in events if event["name"] == "process_name"}
        calls = sorted((event["ts"], hosts[event["pid"]]) for event in events
                       if event["name"] == "handle" and event["ph"] != "E")
        self.assertEqual([host for _, host in calls], TURNS)

    def test_packed(self):
        self.check("packed", "packed")

    def test_events(self):
        self.check("events", "events")

    def test_one_of_each(self):
        self.check("packed", "events")
