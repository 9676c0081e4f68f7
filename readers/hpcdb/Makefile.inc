libcortex_la_SOURCES += \
	readers/hpcdb/contexts.c readers/hpcdb/database.c readers/hpcdb/file.c readers/hpcdb/file.h \
	readers/hpcdb/locations.c readers/hpcdb/metrics.c readers/hpcdb/reading.h \
	readers/hpcdb/traces.c readers/hpcdb/values.c

TESTS += tests/commands/test_hpctoolkit_db.py
EXTRA_DIST += tests/commands/test_hpctoolkit_db.py
