"""Extension records of unknown kinds pass through every reader, and change no report."""
import json
import re
import shutil
import struct

from harness import arcs_of, calls_of
from lttng_harness import BABELTRACE, FILTER, LttngCase

PROGRAM = """
    /** @ProfileCaption("#1") */
    __attribute__((noipa)) void marked(const char *text) {}
    __attribute__((noipa)) void plain(void) {}
    int main(void) { plain(); marked("HERE"); plain(); return 0; }
"""

# The largest needs many packed events, and three of them more than one chunk.
EXTENSIONS = [(kind, bytes((kind + i) % 256 for i in range(size)))
              for kind, size in [(0, 0), (65535, 1), (300, 7), (301, 65535), (302, 3584),
                                 (303, 65535), (304, 65535), (305, 0)]]
PACKET = struct.Struct("<7I2Q")
CAPTION, EXTENSION = 9, 21

# As the recorded command, moves a finished recording into the forwarder's spool.
SPOOL = 'cp -r extended/* "$CTRACE_OUTPUT/.new" && mv "$CTRACE_OUTPUT/.new" "$CTRACE_OUTPUT/old"'


def checksum(begin, content_bits, records):
    whole = len(records) // 8 * 8
    total, total_of_totals = begin + content_bits, 0
    for value in [*struct.unpack(f"<{whole // 8}Q", records[:whole]), *records[whole:]]:
        total += value
        total_of_totals = (total_of_totals + total) % 2**64
    return (total ^ (total_of_totals << 29 | total_of_totals >> 35)) % 2**64


def extend(records):
    """Puts the extensions after the caption, with the caption's time."""
    caption = rb"(..)%c\x07\x00\x00\x04\x00HERE" % CAPTION
    return re.sub(caption, lambda found: found[0] + b"".join(
        found[1] + struct.pack("<BHH", EXTENSION, kind, len(data)) + data
        for kind, data in EXTENSIONS), records, flags=re.S)


def extend_stream(old):
    new = b""
    while old:
        magic, packet_bits, content_bits, *middle, begin, _ = PACKET.unpack_from(old)
        records = extend(old[PACKET.size:content_bits // 8])
        bits = 8 * (PACKET.size + len(records))
        new += PACKET.pack(magic, bits, bits, *middle, begin, checksum(begin, bits, records))
        new += records
        old = old[packet_bits // 8:]
    return new


class Extensions(LttngCase):
    def setUp(self):
        super().setUp()
        self.compile(PROGRAM, "-O2")
        self.record("-o", "original", "./prog")
        shutil.copytree(self.dir / "original", self.dir / "extended")
        for stream in self.dir.glob("extended/*/stream-*"):
            stream.write_bytes(extend_stream(stream.read_bytes()))

    def printed(self, event, *graph):
        text = self.execute(*BABELTRACE, *graph).stdout
        return [(int(kind), bytes(map(int, re.findall(r"\] = (\d+)", rest))))
                for kind, rest in re.findall(rf" {event}: .* kind = (\d+), (.*)", text)]

    def check_plugin(self, trace):
        self.assertEqual(self.printed("ctrace:extension", trace, *FILTER), EXTENSIONS)
        for graph in [], FILTER:
            said = [self.execute(*BABELTRACE, each, *graph, "--component=sink.ctrace.report",
                                 "--params=format=json").stdout for each in ("original", trace)]
            self.check_same(*map(json.loads, said))

    def check_same(self, original, other):
        self.assertTrue(other["complete"])
        self.assertEqual(calls_of(other), {"main": 1, "marked": 1, "plain": 2})
        self.assertEqual(arcs_of(other), arcs_of(original))

    def test_files(self):
        self.assertEqual(self.printed("extension", "extended"), EXTENSIONS)
        self.assertEqual(self.report("extended"), self.report("original"))
        self.check_plugin("extended")

    def test_packed_events(self):
        self.record("--lttng=packed", "-o", "packed", "sh", "-c", SPOOL)
        self.check_same(self.report("original"), self.report("packed"))
        self.assertEqual(self.stacks("packed"), self.stacks("original"))
        self.check_plugin("packed")
