lib_LTLIBRARIES = libcortex.la
pkgconfig_DATA = libcortex/cortex.pc

libcortex_la_CPPFLAGS = $(LIBRARY_CPPFLAGS) $(ZLIB_CFLAGS)
libcortex_la_LIBADD = $(ZLIB_LIBS) -lm
libcortex_la_LDFLAGS = $(LIBRARY_LDFLAGS)
libcortex_la_SOURCES = \
	libcortex/calls/copy.c libcortex/calls/copy.h libcortex/calls/table.c \
	libcortex/calls/translators.c libcortex/calls/translators.h \
	libcortex/job/arguments.c libcortex/job/arguments.h libcortex/job/collective.c \
	libcortex/job/collective.h libcortex/job/comms.c libcortex/job/comms.h \
	libcortex/job/constructors.c libcortex/job/datatypes.c libcortex/job/datatypes.h \
	libcortex/job/excerpts.c libcortex/job/excerpts.h libcortex/job/groups.c \
	libcortex/job/groups.h libcortex/job/hosts.c libcortex/job/hosts.h libcortex/job/job.c \
	libcortex/job/job.h libcortex/job/layout.c libcortex/job/layout.h libcortex/job/meeting.h \
	libcortex/job/placement.c libcortex/job/placement.h libcortex/job/survey.c \
	libcortex/job/survey.h libcortex/job/team.c libcortex/job/team.h libcortex/job/type-sizes.c \
	libcortex/job/type-sizes.h \
	libcortex/plain/channels.h libcortex/plain/check.c libcortex/plain/choice.c \
	libcortex/plain/choice.h libcortex/plain/clocks.c libcortex/plain/clocks.h \
	libcortex/plain/cues.c libcortex/plain/cues.h libcortex/plain/emit.c \
	libcortex/plain/emit.h libcortex/plain/foresee-rank.c libcortex/plain/foresee-together.c \
	libcortex/plain/foresight.c libcortex/plain/foresight.h libcortex/plain/itinerary.c \
	libcortex/plain/itinerary.h libcortex/plain/kinds.c libcortex/plain/kinds.h \
	libcortex/plain/ledger.c libcortex/plain/ledger.h \
	libcortex/plain/lower.c libcortex/plain/lower.h libcortex/plain/match.c \
	libcortex/plain/match.h libcortex/plain/message.h libcortex/plain/omissions.c \
	libcortex/plain/omissions.h libcortex/plain/pairing.c libcortex/plain/pairing.h \
	libcortex/plain/point-to-point.c libcortex/plain/point-to-point.h libcortex/plain/prompter.c \
	libcortex/plain/prompter.h libcortex/plain/proof.c libcortex/plain/proof.h \
	libcortex/plain/rehearsal.c libcortex/plain/rehearsal.h libcortex/plain/rehearse-acts.c \
	libcortex/plain/rehearse-shares.c libcortex/plain/requests.c libcortex/plain/requests.h \
	libcortex/plain/runner.c libcortex/plain/runner.h libcortex/plain/sent-sizes.c \
	libcortex/plain/sent-sizes.h libcortex/plain/state.h libcortex/plain/tactics.h \
	libcortex/plain/tags.c libcortex/plain/tags.h libcortex/plain/terms.c libcortex/plain/terms.h \
	libcortex/plain/transfer.c \
	libcortex/stream/arithmetic.c libcortex/stream/arithmetic.h libcortex/stream/codes.c \
	libcortex/stream/delivery.c libcortex/stream/delivery.h libcortex/stream/dispatch.c \
	libcortex/stream/dispatch.h libcortex/stream/draft.c libcortex/stream/draft.h \
	libcortex/stream/errors.c libcortex/stream/errors.h libcortex/stream/files.c \
	libcortex/stream/files.h libcortex/stream/filter.c libcortex/stream/filter.h \
	libcortex/stream/gzip.c libcortex/stream/gzip.h libcortex/stream/handle.c \
	libcortex/stream/handle.h libcortex/stream/input.c libcortex/stream/input.h \
	libcortex/stream/journal.c libcortex/stream/journal.h libcortex/stream/lanes.c \
	libcortex/stream/lanes.h libcortex/stream/profile.c libcortex/stream/profile.h \
	libcortex/stream/queue.c libcortex/stream/queue.h libcortex/stream/reader.h \
	libcortex/stream/reading.c libcortex/stream/regions.c libcortex/stream/rules.c \
	libcortex/stream/rules.h libcortex/stream/selection.c libcortex/stream/source.c \
	libcortex/stream/source.h libcortex/stream/timing.c \
	libcortex/support/ahead.c libcortex/support/ahead.h libcortex/support/arena.c \
	libcortex/support/arena.h libcortex/support/buffer.h libcortex/support/bytes.h \
	libcortex/support/catalog.c libcortex/support/catalog.h libcortex/support/index.c \
	libcortex/support/index.h libcortex/support/locale.h libcortex/support/spool.c \
	libcortex/support/spool.h libcortex/support/table.c libcortex/support/table.h \
	libcortex/support/temporary.c libcortex/support/text.c libcortex/support/text.h \
	libcortex/support/threads.c libcortex/support/threads.h libcortex/support/tickets.c \
	libcortex/support/tickets.h libcortex/support/tournament.c libcortex/support/tournament.h \
	libcortex/support/vector.c libcortex/support/vector.h \
	libcortex/tree/build.c libcortex/tree/grid.c libcortex/tree/grid.h libcortex/tree/match.c \
	libcortex/tree/match.h libcortex/tree/measure.c libcortex/tree/measure.h \
	libcortex/tree/model.h libcortex/tree/paths.c libcortex/tree/row.c libcortex/tree/row.h \
	libcortex/tree/values.c \
	readers/formats.c readers/formats.h

# Libtool installs a library only where it was linked for, so a new prefix has to relink it.
EXTRA_libcortex_la_DEPENDENCIES = config.status

cortexincludedir = $(includedir)/cortex
dumpicommondir = $(dumpiincludedir)/dumpi/common
dumpireaderdir = $(dumpiincludedir)/dumpi/libundumpi
cortexinclude_HEADERS = $(GENERATED_CORTEX) \
	libcortex/include/cortex/calls.h libcortex/include/cortex/collective.h \
	libcortex/include/cortex/comm.h libcortex/include/cortex/common.h \
	libcortex/include/cortex/cortex-mpich.h libcortex/include/cortex/cortex.h \
	libcortex/include/cortex/datatype.h libcortex/include/cortex/dumpi-writer.h \
	libcortex/include/cortex/events.h libcortex/include/cortex/log.h \
	libcortex/include/cortex/mpich-callbacks.h libcortex/include/cortex/mpich-constants.h \
	libcortex/include/cortex/operation.h libcortex/include/cortex/parallel.h \
	libcortex/include/cortex/placement.h libcortex/include/cortex/profile.h \
	libcortex/include/cortex/stream.h libcortex/include/cortex/topology.h \
	libcortex/include/cortex/tree.h
dumpicommon_HEADERS = $(GENERATED_COMMON) \
	libcortex/include/dumpi/common/constants.h libcortex/include/dumpi/common/io.h \
	libcortex/include/dumpi/common/types.h
dumpireader_HEADERS = $(GENERATED_READER) \
	libcortex/include/dumpi/libundumpi/bindings.h \
	libcortex/include/dumpi/libundumpi/libundumpi.h

# All that is derived from the call table. A tarball holds these files.
GENERATED_CORTEX = libcortex/include/cortex/call-list.h libcortex/include/cortex/post.h \
	libcortex/include/cortex/default-callbacks.h
GENERATED_COMMON = libcortex/include/dumpi/common/argtypes.h \
	libcortex/include/dumpi/common/funclabels.h
GENERATED_READER = libcortex/include/dumpi/libundumpi/callbacks.h
GENERATED_CODE = libcortex/calls/descriptions.inc readers/dumpi/decode.inc readers/dumpi/encode.inc
GENERATOR = $(srcdir)/libcortex/calls/generate.py $(srcdir)/libcortex/calls/calls.txt

GENERATED = $(GENERATED_CORTEX) $(GENERATED_COMMON) $(GENERATED_READER) $(GENERATED_CODE)
BUILT_SOURCES = $(GENERATED)
MAINTAINERCLEANFILES = $(GENERATED)
EXTRA_DIST += libcortex/calls/generate.py libcortex/calls/calls.txt $(GENERATED_CODE)

if HAVE_INTERPRETER
$(GENERATED): $(GENERATOR)
	$(AM_V_GEN)$(PYTHON) $(GENERATOR) $@
endif
