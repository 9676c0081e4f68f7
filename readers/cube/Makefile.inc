libcortex_la_CPPFLAGS += $(XML_CFLAGS) $(DEFLATE_CFLAGS)
libcortex_la_LIBADD += $(XML_LIBS) $(DEFLATE_LIBS)
cortexinclude_HEADERS += libcortex/include/cortex/cube.h
libcortex_la_SOURCES += \
	readers/cube/anchor.c readers/cube/anchor.h readers/cube/archive.c readers/cube/archive.h \
	readers/cube/clusters.c readers/cube/clusters.h readers/cube/cube.c \
	readers/cube/cubepl-builtins.c readers/cube/cubepl-compile.c readers/cube/cubepl-run.c \
	readers/cube/cubepl.h readers/cube/derived.c readers/cube/derived.h readers/cube/model.c \
	readers/cube/model.h readers/cube/prederived.c readers/cube/rows.c readers/cube/rows.h \
	readers/cube/severity.c readers/cube/severity.h readers/cube/sweep.c readers/cube/sweep.h \
	readers/cube/types.c readers/cube/types.h readers/cube/xml.c readers/cube/xml.h

CUBE_TESTS = tests/cube/test_convert.py tests/cube/test_corpus.py tests/cube/test_cubepl.py \
	tests/cube/test_files.py
TESTS += $(CUBE_TESTS)
EXTRA_DIST += $(CUBE_TESTS) tests/cube/cubefile.py
