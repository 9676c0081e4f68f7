libcortex_la_SOURCES += \
	readers/dumpi/arrays.c readers/dumpi/arrays.h readers/dumpi/call-tree.c \
	readers/dumpi/call-tree.h readers/dumpi/file.c readers/dumpi/file.h readers/dumpi/format.c \
	readers/dumpi/io.c readers/dumpi/jobs.c readers/dumpi/jobs.h readers/dumpi/libundumpi.c \
	readers/dumpi/meta.c readers/dumpi/meta.h readers/dumpi/names.c readers/dumpi/names.h \
	readers/dumpi/records.c readers/dumpi/sections.c readers/dumpi/sections.h \
	readers/dumpi/trace.c readers/dumpi/trace.h readers/dumpi/undumpi.c readers/dumpi/wire.h \
	readers/dumpi/writer.c

# libundumpi is libcortex under a second name. So it links alone, shared or static, and a program
# that names both libraries still holds one reader and one log handler.
if INSTALL_UNDUMPI
pkgconfig_DATA += readers/dumpi/undumpi.pc
UNDUMPI_SUFFIXES = a so dylib
endif

install-exec-hook:
	$(AM_V_at)cd '$(DESTDIR)$(libdir)' && for suffix in $(UNDUMPI_SUFFIXES); do \
		test -f libcortex.$$suffix || continue; \
		rm -f libundumpi.$$suffix && $(LN_S) libcortex.$$suffix libundumpi.$$suffix || exit; \
	done

uninstall-hook:
	$(AM_V_at)rm -f $(UNDUMPI_SUFFIXES:%='$(DESTDIR)$(libdir)/libundumpi.%')

TESTS += tests/drop-in/test_drop_in.py
EXTRA_DIST += tests/drop-in/test_drop_in.py tests/drop-in/stepwise.c tests/drop-in/fibers.cc \
	tests/drop-in/together.c
