lib_LTLIBRARIES += libcortex-mpich.la
pkgconfig_DATA += libcortex-mpich/cortex-mpich.pc

libcortex_mpich_la_CPPFLAGS = $(LIBRARY_CPPFLAGS)
libcortex_mpich_la_LDFLAGS = $(LIBRARY_LDFLAGS)
libcortex_mpich_la_LIBADD = libcortex.la
libcortex_mpich_la_SOURCES = libcortex/stream/files.c libcortex/support/text.c \
	libcortex/support/vector.c \
	libcortex-mpich/algorithms.h libcortex-mpich/allgather.c libcortex-mpich/allreduce.c \
	libcortex-mpich/alltoall.c libcortex-mpich/arithmetic.h libcortex-mpich/barrier.c \
	libcortex-mpich/bcast.c libcortex-mpich/constructors.c libcortex-mpich/doubling.c \
	libcortex-mpich/doubling.h libcortex-mpich/gather.c libcortex-mpich/nodes.h \
	libcortex-mpich/reduce-scatter.c libcortex-mpich/reduce.c libcortex-mpich/rules.c \
	libcortex-mpich/rules.h libcortex-mpich/scan.c libcortex-mpich/scatter.c \
	libcortex-mpich/schedule.h libcortex-mpich/select.c libcortex-mpich/settings.c \
	libcortex-mpich/settings.h libcortex-mpich/translation.c libcortex-mpich/variables.c
