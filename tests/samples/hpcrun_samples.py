"""Small hpcrun measurements in each version, with traces and a structure file."""

import itertools
import struct

MODULE = "/no/such/program"
NODES = [(1, 0, 0, 0), (2, 1, 1, 0x10), (3, 2, 1, 0x24), (4, 1, 0, 0x4750554b65726e6c)]
METRICS = [("CPUTIME (sec)", 2, ""), ("{formatted}{a}{cycles}{b}{ (E)}{0}{2}", 1, ""),
           ("share", 2, "100*max(#0,-1.5)/(#1+2)^2")]
STRUCTURE = f"""<?xml version="1.0"?>
<!DOCTYPE HPCToolkitStructure [<!ELEMENT S EMPTY><!ATTLIST S l CDATA #REQUIRED>]>
<HPCToolkitStructure><LM n="{MODULE}"><F n="a.c"><P n="f&lt;1&gt;" l="1" v="{{[0x8-0x30)}}">
<L f="a.c" l="2"><A f="b.h" n="g"><S l="3" v="{{[0x8-0x11) [0x18-0x20)}}"/></A></L>
<C l="4" v="{{[0x20-0x24)}}"/></P></F></LM></HPCToolkitStructure>""".encode()


def text(string):
    return struct.pack(">I", len(string)) + string.encode()


def listed(items):
    return struct.pack(">I", len(items)) + b"".join(items)


def header(version, rank):
    return b"HPCRUN-profile____0%d.00b" % version + listed(
        [text("mpi-rank") + text(str(rank)), text("program-name") + text("program")])


def metric_table(extra=20):
    return listed([text(name) + text("") + bytes([1, 0, kind, 0, 0, 0, 1, 1]) +
                   struct.pack(">QQ", 0, 1) + text(formula) + text("") + bytes(extra)
                   for name, kind, formula in METRICS])


def load_map():
    return listed([struct.pack(">H", 1) + text(MODULE) + bytes(8)])


def dense(version, rank):
    nodes = b"".join(struct.pack(">iiHQdQQ", *node, 0.5, 7, 0) for node in NODES)
    epoch = (b"EPOCH___" + bytes(20) + listed([text("is-virtual-metrics") + text("0")]) +
             metric_table(20 * (version > 2)) + load_map() + struct.pack(">Q", len(NODES)) + nodes)
    return header(version, rank) + epoch * (1 + rank)


def sparse(version, rank):
    tree = struct.pack(">Q", len(NODES)) + b"".join(struct.pack(">iiHQx", *node) for node in NODES)
    values = (struct.pack(">H18xQI", 1, 2, 2) + struct.pack(">dHQH", 0.5, 0, 7, 1) +
              struct.pack(">IQIQIQ", 3, 0, 4, 1, 0, 2))
    sections = [header(version, rank), load_map(), tree, metric_table(), b"", values]
    ends = list(itertools.accumulate(map(len, sections), initial=0))
    footer = b"".join(struct.pack(">QQ", *pair) for pair in zip(ends, ends[1:]))
    return b"".join(sections) + footer + bytes(8) + b"HPCRUNsm"


def trace():
    return b"HPCRUN-trace______01.01b" + bytes(8) + struct.pack(">QIQIQI", 10, 3, 30, 4, 20, 3)


def measurements():
    for version, write in (4, sparse), (3, dense), (2, dense):
        stems = [f"program-00000{rank}-000-a8c0-77-0" for rank in range(2)]
        yield {f"{stems[0]}.hpcrun": write(version, 0), f"{stems[0]}.hpctrace": trace(),
               f"{stems[1]}.hpcrun": write(version, 1), "structs/program.hpcstruct": STRUCTURE}
        yield {"alone.hpcrun": write(version, 0)}
    yield {"alone.hpctrace": trace()}
