"""Small CUBE profiles, as the members of their archives, and CubePL programs."""

import gzip

from cubefile import anchor, members, metric

ROWS = {0: [1, 2], 2: [10, 20], 3: [100, 200]}
CLUSTERS = {"CLUSTERING": "ON", "CLUSTER ROOT CNODE ID": 0, "CLUSTER ITERATION COUNT": 2,
            "CLUSTER MAPPING 0": "1,1", "CLUSTER MAPPING 1": "1,3"}
TYPES = {"INT8": "b", "UINT16": "H", "INT32": "i", "UINT64": "Q", "MINDOUBLE": "d",
         "TAU_ATOMIC": "Idddd", "COMPLEX": "dd", "RATE": "dd", "NDOUBLES(3)": "ddd",
         "HISTOGRAM(2)": "dddd"}
PROGRAMS = [
    "1 + 2 * 3 ^ 2 - |8 / -4.5e1| + min(1, 2) * max(sqrt(2), log(3)) + pos(1) + neg(1) + sgn(1)",
    "(1 < 2 and 2 <= 2) + (1 > 2 or not (1 != 1)) + (true xor 1 >= 1) + (false == 0)",
    '("a" eq lowercase(1)) + ("a" seq uppercase("a")) + ("a/b" =~ /^a\\/(b|[c-e]*){1,2}\\w?$/)',
    "metric::time(i) + metric::context::time(e, *) + metric::m1() * ${calculation::sysres::id}",
    "{ while (${i} < 5) { ${a}[${i}] = ${g}; ${i} = ${i} + 1; }; return sizeof(a) + defined(b); }",
    "{ local(a); if (${cube::callpath::parent::id}[${calculation::callpath::id}]) { return 1; }"
    " elseif (${cube::region::name}[0] =~ /MPI_.+/) { return 2; } else { return 3; }; } // end"]
START = '{ global(g); ${g} = ${cube::#callpaths}; cube::metric::set::time("value", "x"); }'


def profiles():
    derived = [metric(1, "twice", "PREDERIVED_EXCLUSIVE", cubepl="2 * metric::time(i)"),
               metric(2, "ratio", "POSTDERIVED", cubepl="metric::twice() / metric::time()")]
    yield {"anchor.xml": gzip.compress(anchor([metric(0, "time"), *derived]), mtime=0),
           **members(0, ROWS, packed=True)}
    yield {"anchor.xml": anchor([metric(0, "time", "INCLUSIVE"), *derived]).replace(
        b'calleeId="3">', b'calleeId="3"><parameter parkey="n" parvalue="1"/>'), **members(0, ROWS)}
    for number, (dtype, code) in enumerate(TYPES.items()):
        rows = {node: [node + i for i in range(2 * len(code))] for node in range(4)}
        yield {"anchor.xml": anchor([metric(0, "time", dtype=dtype), *derived[:number % 3]],
                                    attributes=CLUSTERS if number % 2 else None),
               **members(0, rows, code, "<>"[number // 2 % 2], packed=number % 4 == 0)}


def version_3():
    rows = b'<severity><matrix metricId="0"><row cnodeId="2">1e1 2.5</row></matrix></severity>'
    return {"old.cube": anchor([metric(0, "time")]).replace(b'"4.4"', b'"3.0"').replace(
        b"</cube>", rows + b"</cube>")}


def programs():
    for program in PROGRAMS:
        yield {"POSTDERIVED": program.encode(), "PREDERIVED_INCLUSIVE": b"metric::time(e)"}
        yield {"PREDERIVED_EXCLUSIVE": program.encode(), "SIMPLE": START.encode()}
