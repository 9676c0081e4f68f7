"""Makes small CUBE files from the format's description, and reads cortex-profile's tables."""

import io
import struct
import tarfile
import zlib
from xml.sax.saxutils import escape

from harness import run


def profile(*arguments, **options):
    return run("cortex-profile", *arguments, **options)


def tsv(text):
    header, *lines = text.rstrip("\n").split("\n")
    return [dict(zip(header.split("\t"), line.split("\t"))) for line in lines]


def table(path, *options):
    """{(metric, node[, location]): (exclusive, inclusive)}"""
    def number(cell):
        return float("nan" if cell in ("", "-") else cell)

    return {(row["metric"], *(int(row[key]) for key in ("node", "location") if key in row)):
            (number(row["exclusive"]), number(row["inclusive"]))
            for row in tsv(profile("table", "--format=tsv", *options, path).stdout)}


def metric(number, name, kind="EXCLUSIVE", dtype="DOUBLE", **texts):
    texts = {"disp_name": name, "uniq_name": name, "dtype": dtype, "uom": "sec", "url": "",
             "descr": "", **texts}
    inside = "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in texts.items())
    return f'<metric id="{number}" type="{kind}">{inside}</metric>\n'


def anchor(metrics, parents=(-1, 0, 1, 0), ranks=2, names=None, attributes=None):
    """`parents` is in preorder. Node i is in region i % len(names)."""
    names = names or ["main", "solve", "MPI_Send", "print"]
    nodes, path = [], []
    for node, parent in enumerate(parents):
        while path and path[-1] != parent:
            nodes.append("</cnode>")
            path.pop()
        nodes.append(f'<cnode id="{node}" calleeId="{node % len(names)}">\n')
        path.append(node)
    return "".join([
        '<?xml version="1.0" encoding="UTF-8"?>\n<cube version="4.4">\n',
        *(f'<attr key="{key}" value="{value}"/>' for key, value in (attributes or {}).items()),
        "<doc><mirrors></mirrors></doc><metrics>", *metrics, "</metrics><program>",
        *(f'<region id="{i}" mod="" begin="-1" end="-1"><name>{escape(name)}</name><url></url>'
          "<descr></descr></region>\n" for i, name in enumerate(names)),
        *nodes, "</cnode>" * len(path),
        '</program><system><systemtreenode Id="0"><name>host</name><class>node</class>',
        *(f'<locationgroup Id="{i}"><name>p</name><rank>{i}</rank><type>process</type>'
          f'<location Id="{i}"><name>t</name><rank>0</rank><type>thread</type></location>'
          "</locationgroup>\n" for i in range(ranks)),
        "</systemtreenode><topologies></topologies></system></cube>\n"]).encode()


def members(number, rows, code="d", order="<", packed=False):
    """`rows` maps positions to the fields of all locations. `code` is struct's for one value."""
    plain = [struct.pack(order + code * (len(row) // len(code)), *row) for row in rows.values()]
    content = b"CUBEX.DATA" + b"".join(plain)
    if packed:
        streams = [zlib.compress(row) for row in plain]
        content, start = b"ZCUBEX.DATA" + struct.pack(order + "Q", len(rows)), 0
        for i, stream in enumerate(streams):
            content += struct.pack(order + "3Q", i * len(plain[0]), start, len(stream))
            start += len(stream)
        content += b"".join(streams)
    index = struct.pack(f"{order}IHBI{len(rows)}I", 1, 0, 1, len(rows), *rows)
    return {f"{number}.index": b"CUBEX.INDEX" + index, f"{number}.data": content}


def write(path, xml, files, pax=False):
    with tarfile.open(path, "w", format=tarfile.PAX_FORMAT) as archive:
        for name, content in {**files, "anchor.xml": xml}.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            member.pax_headers = {"size": str(member.size)} if pax else {}
            archive.addfile(member, io.BytesIO(content))
    return path
