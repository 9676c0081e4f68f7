EXTRA_DIST += tools/report/page.html tools/report/page.css tools/report/charts.js \
	tools/report/traffic.js tools/report/calls.js tools/report/timeline.js tools/report/main.js \
	tests/commands/test_report.py tests/commands/report-driver.js

noinst_LTLIBRARIES += libreport.la
libreport_la_SOURCES = \
	tools/report/calls.c tools/report/json.c tools/report/json.h tools/report/lanes.c \
	tools/report/lanes.h tools/report/page.c tools/report/page.h tools/report/report.c \
	tools/report/report.h tools/report/sections.h tools/report/timeline.c tools/report/traffic.c \
	tools/writers/tally.c tools/writers/tally.h

TESTS += tests/commands/test_report.py
