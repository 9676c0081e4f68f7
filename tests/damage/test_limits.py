#!/usr/bin/env python3
"""Files that ask for too much, or for what lies outside their folder: docs/limits.md."""

import gzip

import harness
import samples
from harness import run
from samples import cubefile


class Case(harness.TestCase):
    def refused(self, files, cause, command=("cortex-profile", "table")):
        folder = samples.save(self.folder / "made", files)
        result = run(*command, folder, status=1, preexec_fn=harness.limit_resources)
        self.assertIn(cause, result.stderr)


class Cube(Case):
    def with_xml(self, inserted):
        xml = cubefile.anchor([cubefile.metric(0, "time")])
        return {"anchor.xml": xml.replace(b"<doc>", inserted + b"<doc>")}

    def test_attributes(self):
        for count in 257, 600000:
            tag = b"<doc %s/>" % b" ".join(b"a%d='>'" % i for i in range(count))
            self.refused(self.with_xml(tag), "more than 256 attributes")

    def test_a_long_value_is_one_attribute(self):
        files = self.with_xml(b'<attr key="quotes" value="%s"/>' % (b"'" * 300000))
        run("cortex-profile", "info", samples.save(self.folder, files))

    def test_namespaces(self):
        self.refused(self.with_xml(b'<doc xmlns:a="a">' * 300000), "more than 256 namespaces")

    def test_inflation(self):
        blanks = gzip.compress(b" " * 2**24)
        self.refused({"anchor.xml": gzip.compress(b'<cube version="4.4">') + blanks * 1000},
                     "inflates to more than 200 times")

    def test_gzip_data_that_is_wrong_from_the_start(self):
        self.refused({"anchor.xml": gzip.compress(b"")[:10] + b"\xff" * 20}, "gzip data is damaged")


if __name__ == "__main__":
    harness.main()
