bin_PROGRAMS = cortex-replay cortex-dump cortex-synth

# -static links our own libraries in, so that the commands start fast and run from anywhere. Not
# every compiler passes --as-needed, without which each would load the libraries of all readers.
AM_LDFLAGS = -static -Wl,--as-needed

noinst_LTLIBRARIES = libcommand.la
libcommand_la_LIBADD = -lm
libcommand_la_SOURCES = \
	tools/common/command.c tools/common/command.h tools/common/hash.h tools/common/locations.h \
	tools/common/option-values.c tools/common/option-values.h tools/common/output.c \
	tools/common/output.h tools/common/quoting.c tools/common/quoting.h tools/common/sequence.c \
	tools/common/sequence.h tools/common/staging.c tools/common/staging.h \
	tools/common/trace-event.h

noinst_LTLIBRARIES += libreplay.la
libreplay_la_SOURCES = \
	tools/replay/channels.c tools/replay/channels.h tools/replay/clocks.c tools/replay/clocks.h \
	tools/replay/crew.c tools/replay/crew.h tools/replay/feed.c tools/replay/feed.h \
	tools/replay/gathered.c tools/replay/gathered.h tools/replay/options.c tools/replay/options.h \
	tools/replay/pending.c tools/replay/pending.h tools/replay/python.c tools/replay/python.h \
	tools/replay/relay.c tools/replay/relay.h tools/replay/run.c tools/replay/run.h \
	tools/replay/window.c tools/replay/window.h \
	tools/writers/counts.c tools/writers/counts.h tools/writers/dumpi.c tools/writers/folder.c \
	tools/writers/folder.h tools/writers/goal.c tools/writers/matrix.c tools/writers/perfetto.c \
	tools/writers/rows.c tools/writers/simgrid.c tools/writers/summary.c tools/writers/text.c \
	tools/writers/writer.h

cortex_replay_SOURCES = tools/replay/main.c
cortex_replay_LDADD = libreplay.la libreport.la libcommand.la libcortex-mpich.la libcortex.la

if HAVE_OTF2
AM_CPPFLAGS += $(OTF2_CFLAGS)
cortex_replay_LDADD += $(OTF2_LIBS)
libreplay_la_SOURCES += tools/writers/otf2.c
endif

if HAVE_MPI
bin_PROGRAMS += cortex-replay-mpi
cortex_replay_mpi_SOURCES = tools/replay/mpi.c
cortex_replay_mpi_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
cortex_replay_mpi_LDADD = $(cortex_replay_LDADD) $(MPI_LIBS)
endif

cortex_dump_LDFLAGS = $(AM_LDFLAGS) $(WITH_GZIP)
cortex_dump_LDADD = libcommand.la libcortex.la
cortex_dump_SOURCES = \
	tools/dump/calls.c tools/dump/calls.h tools/dump/main.c tools/dump/names.c \
	tools/dump/names.h

cortex_synth_LDADD = libcommand.la libcortex.la
cortex_synth_SOURCES = \
	tools/synth/main.c tools/synth/patterns.c tools/synth/patterns.h
