REPORT_PAGE = tools/report/page.html tools/report/page.css tools/report/charts.js \
	tools/report/traffic.js tools/report/calls.js tools/report/timeline.js tools/report/main.js
EXTRA_DIST += $(REPORT_PAGE) tests/commands/test_report.py tests/commands/report-driver.js
BUILT_SOURCES += tools/report/page.inc
CLEANFILES += tools/report/page.inc

# The page with its parts in place of the lines "@@FILE", as the elements of a C array.
tools/report/page.inc: $(REPORT_PAGE)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(AWK) -v folder='$(srcdir)/tools/report/' \
		'/^@@/ { while ((getline line < (folder substr($$0, 3))) > 0) print line; next } { print }' \
		$(srcdir)/tools/report/page.html | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' >$@

noinst_LTLIBRARIES += libreport.la
libreport_la_SOURCES = \
	tools/report/calls.c tools/report/json.c tools/report/json.h tools/report/lanes.c \
	tools/report/lanes.h tools/report/report.c tools/report/report.h tools/report/sections.h \
	tools/report/timeline.c tools/report/traffic.c \
	tools/writers/tally.c tools/writers/tally.h

TESTS += tests/commands/test_report.py
