libcortex_la_SOURCES += \
	readers/blprof/calls.c readers/blprof/clocks.c readers/blprof/evidence.c \
	readers/blprof/evidence.h readers/blprof/folder.c readers/blprof/folder.h \
	readers/blprof/headers.c readers/blprof/messages.c readers/blprof/messages.h \
	readers/blprof/nodes.c readers/blprof/nodes.h readers/blprof/profile.c \
	readers/blprof/records.c readers/blprof/records.h readers/blprof/regions.c \
	readers/blprof/requests.c readers/blprof/requests.h readers/blprof/walk.c \
	readers/blprof/walk.h

TESTS += tests/commands/test_blprof.py tests/commands/test_blprof_generated.py
EXTRA_DIST += tests/commands/test_blprof.py tests/commands/test_blprof_generated.py
