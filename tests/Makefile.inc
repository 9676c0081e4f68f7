TEST_EXTENSIONS = .py
if HAVE_INTERPRETER
PY_LOG_COMPILER = $(PYTHON)
else
PY_LOG_COMPILER = sh -c 'exit 77'
endif
AM_TESTS_ENVIRONMENT = export PYTHONDONTWRITEBYTECODE=1 \
	PYTHONPATH='$(abs_srcdir)/tests/common:$(abs_srcdir)/tests/samples' \
	CORTEX_BUILD='$(abs_builddir)' CC='$(CC)' CXX='$(CXX)' CFLAGS='$(CFLAGS)' MPIEXEC='$(MPIEXEC)';

check_PROGRAMS += tests/common/events tests/common/localized

PYTHON_TESTS = \
	tests/commands/test_check.py tests/commands/test_command_line.py \
	tests/commands/test_examples.py tests/commands/test_files.py tests/commands/test_gzip.py \
	tests/commands/test_locale.py tests/commands/test_mpich_cases.py \
	tests/commands/test_pairing.py tests/commands/test_parallel.py \
	tests/commands/test_plain_stream.py \
	tests/commands/test_reference_traces.py tests/commands/test_scale.py \
	tests/commands/test_simulators.py tests/commands/test_timelines.py \
	tests/commands/test_window.py tests/drop-in/test_manual.py tests/oracle/test_mpich.py

# The damage tests take longest, so they start first.
TESTS = $(DAMAGE_TESTS) $(PYTHON_TESTS)
EXTRA_DIST += $(PYTHON_TESTS) tests/common/harness.py tests/common/invariants.py \
	tests/common/goal.py tests/common/tracefile.py tests/oracle/program.py $(PLAY_FILES)

if HAVE_CHECK
check_PROGRAMS += tests/library/all
TESTS += tests/library/all
tests_library_all_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_library_all_LDADD = $(LDADD) $(CHECK_LIBS)
tests_library_all_SOURCES = \
	tests/library/algorithms.c tests/library/calls.c tests/library/checks.c \
	tests/library/fixture.c tests/library/fixture.h tests/library/handles.c tests/library/objects.c \
	tests/library/posting.c tests/library/trees.c
endif

# The player is no part of Cortex, so it does not get CFLAGS, which may ask for sanitizers.
PLAY_FILES = tests/oracle/play.c tests/oracle/probe.c tests/oracle/probe.h
WRAPPED = MPIC_Send MPIC_Ssend MPIC_Isend MPIC_Recv MPIC_Irecv MPIC_Waitall MPIC_Sendrecv \
	MPIC_Sendrecv_replace ucp_tag_send_nbx ucp_tag_send_sync_nbx ucp_worker_progress
CLEANFILES = tests/oracle/play

if HAVE_ORACLE
check_DATA = tests/oracle/play
endif

tests/oracle/play: $(PLAY_FILES)
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) $(STANDARD) -O1 $(WARNINGS) -I$(srcdir) $(MPICH_CFLAGS) -o $@ \
		$(filter %.c,$^) $(WRAPPED:%=-Wl,--wrap=%) $(STATIC_MPICH)
