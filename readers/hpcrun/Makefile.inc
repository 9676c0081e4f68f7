libcortex_la_SOURCES += \
	readers/hpcrun/atlas.c readers/hpcrun/atlas.h \
	readers/hpcrun/builds.c readers/hpcrun/call-paths.c readers/hpcrun/cursor.h \
	readers/hpcrun/file.c readers/hpcrun/file.h readers/hpcrun/formula.c readers/hpcrun/formula.h \
	readers/hpcrun/map.h readers/hpcrun/metrics.c readers/hpcrun/names.c readers/hpcrun/names.h \
	readers/hpcrun/outline.c readers/hpcrun/outline.h \
	readers/hpcrun/reading.c readers/hpcrun/reading.h readers/hpcrun/run.c readers/hpcrun/run.h \
	readers/hpcrun/structure.c \
	readers/hpcrun/symbols.c readers/hpcrun/trace.c
libcortex_la_CPPFLAGS += $(DW_CFLAGS)
libcortex_la_LIBADD += $(DW_LIBS) -lm

TESTS += tests/commands/test_hpcrun.py
EXTRA_DIST += tests/commands/test_hpcrun.py
