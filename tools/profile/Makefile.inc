bin_PROGRAMS += cortex-profile

cortex_profile_LDADD = libreplay.la libreport.la libcommand.la libcortex-mpich.la libcortex.la
cortex_profile_SOURCES = \
	tools/profile/belt.c tools/profile/belt.h \
	tools/profile/calls.c tools/profile/commands.h tools/profile/cube-anchor.c \
	tools/profile/cube-anchor.h tools/profile/cubex.c tools/profile/diff.c tools/profile/dump.c \
	tools/profile/events.c tools/profile/flat.c tools/profile/folded.c tools/profile/hatchet.c \
	tools/profile/hpcrun-folder.c tools/profile/hpcrun.c tools/profile/hpcrun.h \
	tools/profile/info.c tools/profile/main.c tools/profile/moments.c tools/profile/moments.h \
	tools/profile/options.c tools/profile/perfetto.c tools/profile/ranking.c \
	tools/profile/ranking.h tools/profile/records.c tools/profile/regions.c tools/profile/report.c \
	tools/profile/rows.c tools/profile/rows.h tools/profile/set.c tools/profile/set.h \
	tools/profile/sheet.c tools/profile/sheet.h tools/profile/stats.c tools/profile/table.c \
	tools/profile/tallies.c tools/profile/tallies.h tools/profile/timeline.c \
	tools/profile/timeline.h tools/profile/tree.c tools/profile/work.c tools/profile/work.h

PROFILE_TESTS = tests/commands/test_parallel_profiles.py tests/commands/test_profile.py \
	tests/commands/test_spread.py
TESTS += $(PROFILE_TESTS)
EXTRA_DIST += $(PROFILE_TESTS)
