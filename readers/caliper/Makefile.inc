cortexinclude_HEADERS += libcortex/include/cortex/records.h

libcortex_la_SOURCES += \
	readers/caliper/batch.c readers/caliper/batch.h readers/caliper/calls.c \
	readers/caliper/collectives.c readers/caliper/collectives.h readers/caliper/expand.c \
	readers/caliper/expand.h readers/caliper/file.c readers/caliper/file.h readers/caliper/keys.c \
	readers/caliper/keys.h readers/caliper/lines.c readers/caliper/lines.h \
	readers/caliper/numbers.c readers/caliper/numbers.h readers/caliper/operations.c \
	readers/caliper/operations.h readers/caliper/parts.c readers/caliper/paths.c \
	readers/caliper/paths.h readers/caliper/pieces.c readers/caliper/pieces.h \
	readers/caliper/profile.c readers/caliper/reading.h readers/caliper/records.c \
	readers/caliper/run.c readers/caliper/run.h readers/caliper/survey.c readers/caliper/survey.h \
	readers/caliper/threads.c readers/caliper/threads.h

check_PROGRAMS += tests/caliper/whole

CALIPER_TESTS = \
	tests/caliper/test_records.py tests/caliper/test_trees.py tests/caliper/test_messages.py
TESTS += $(CALIPER_TESTS)
EXTRA_DIST += $(CALIPER_TESTS) tests/caliper/califile.py
