EXTRA_DIST += tests/commands/test_python.py

if HAVE_PYTHON
lib_LTLIBRARIES += libcortex-python.la
pkgconfig_DATA += libcortex-python/cortex-python.pc
cortexinclude_HEADERS += libcortex/include/cortex/cortex-python.h

libcortex_python_la_CPPFLAGS = $(LIBRARY_CPPFLAGS) $(LIBPYTHON_CFLAGS) \
	-DLIBPYTHON_PROGRAM='"$(LIBPYTHON_PROGRAM)"'
libcortex_python_la_LDFLAGS = $(LIBRARY_LDFLAGS)
libcortex_python_la_LIBADD = libcortex-mpich.la libcortex.la $(LIBPYTHON_LIBS)
libcortex_python_la_SOURCES = libcortex/support/arena.c \
	libcortex-python/arguments.c libcortex-python/arguments.h libcortex-python/constants.c \
	libcortex-python/interpreter.c libcortex-python/interpreter.h libcortex-python/module.c \
	libcortex-python/module.h libcortex-python/queries.c libcortex-python/script.c \
	libcortex-python/status.c libcortex-python/status.h libcortex-python/translation.c \
	libcortex-python/translation.h libcortex-python/turn.c libcortex-python/turn.h

# cortex-replay again, with the library that its weak references ask for: see tools/replay/python.h.
bin_PROGRAMS += cortex-replay-python
cortex_replay_python_SOURCES =
cortex_replay_python_LDFLAGS = $(AM_LDFLAGS) -Wl,--no-as-needed -Wl,-u,cortex_python_set_file
cortex_replay_python_LDADD = $(cortex_replay_OBJECTS) libcortex-python.la $(cortex_replay_LDADD)
cortex_replay_python_DEPENDENCIES = cortex-replay$(EXEEXT) libcortex-python.la

check_PROGRAMS += tests/common/python-client
tests_common_python_client_LDADD = libcortex-python.la $(LDADD)
TESTS += tests/commands/test_python.py
endif
