# One makefile for the whole tree. Each folder's part is in its Makefile.inc.
ACLOCAL_AMFLAGS = -I build-aux/m4

# Programs see the installed headers only. The libraries see libcortex's own as well.
PUBLIC_INCLUDES = -I$(builddir)/libcortex/include -I$(srcdir)/libcortex/include
LIBRARY_CPPFLAGS = $(AM_CPPFLAGS) -I$(builddir)/libcortex -I$(srcdir)/libcortex
AM_CPPFLAGS = -D_GNU_SOURCE -I$(builddir) -I$(srcdir) $(PUBLIC_INCLUDES)

# -fexceptions lets a C++ callback throw through the reader.
AM_CFLAGS = $(STANDARD) -fexceptions -fno-semantic-interposition $(WARNINGS)
LIBRARY_LDFLAGS = -version-info 3:0:1 -no-undefined \
	-export-symbols-regex '^(cortex|CORTEX|dumpi|undumpi|libundumpi|dragonfly_dally_cortex)_'

pkgconfigdir = $(libdir)/pkgconfig
EXTRA_DIST = bootstrap

include libcortex/Makefile.inc
include libcortex-mpich/Makefile.inc
include tools/Makefile.inc
include examples/Makefile.inc
include tests/Makefile.inc
include tools/profile/Makefile.inc
include tools/report/Makefile.inc
include readers/dumpi/Makefile.inc
include readers/cube/Makefile.inc
include readers/caliper/Makefile.inc
include readers/hpcrun/Makefile.inc
include readers/hpcdb/Makefile.inc
include readers/blprof/Makefile.inc
include libcortex-python/Makefile.inc
include bench/Makefile.inc
include tests/fuzz/Makefile.inc
include tests/damage/Makefile.inc
include packaging/Makefile.inc

# Automake makes BUILT_SOURCES first only for all, check and install, and not for a named program.
EVERY_OBJECT = $(foreach name,$(filter %_OBJECTS,$(.VARIABLES)),$($(name)))
$(EVERY_OBJECT): | $(BUILT_SOURCES)
