# ---- The manual, laid out as in the source so that its links hold ----

manualdir = $(docdir)/docs
examplesdir = $(docdir)/examples
dist_doc_DATA = README.md NEWS COPYING
dist_manual_DATA = $(wildcard $(srcdir)/docs/*)
dist_examples_DATA = $(wildcard $(srcdir)/examples/*.c $(srcdir)/examples/*.py)

# ---- Man pages, from --help. A tarball holds them. ----

MAN_PAGES = cortex-dump.1 cortex-profile.1 cortex-replay.1 cortex-synth.1
MAINTAINERCLEANFILES += $(MAN_PAGES)

if INSTALL_MAN_PAGES
dist_man1_MANS = $(MAN_PAGES)
endif

if HAVE_MPI
dist_man_MANS = packaging/cortex-replay-mpi.1
endif

if HAVE_HELP2MAN
cortex-dump.1: PURPOSE = print a DUMPI rank file as text
cortex-profile.1: PURPOSE = show where the time of a parallel run went
cortex-replay.1: PURPOSE = list the messages that MPICH would send for a trace
cortex-synth.1: PURPOSE = write the DUMPI trace of a made-up program

# A page follows the sources and not the program, or every build of a tarball would remake it.
cortex-dump.1: $(cortex_dump_SOURCES)
cortex-profile.1: $(cortex_profile_SOURCES)
cortex-replay.1: tools/replay/options.c
cortex-synth.1: $(cortex_synth_SOURCES)

$(MAN_PAGES): %.1: packaging/man.h2m configure.ac | %$(EXEEXT)
	$(AM_V_GEN)ARGP_HELP_FMT=header-col=0,rmargin=1000,no-dup-args-note $(HELP2MAN) --no-info \
		--name='$(PURPOSE)' --include=$(srcdir)/packaging/man.h2m --output=$@ ./$(*F)$(EXEEXT)
endif

# ---- Bash loads a completion by the name of its command ----

completiondir = $(datadir)/bash-completion/completions
COMPLETED = $(MAN_PAGES:.1=)

install-data-local:
	$(AM_V_at)$(MKDIR_P) '$(DESTDIR)$(completiondir)' && for command in $(COMPLETED); do \
		$(INSTALL_DATA) $(srcdir)/packaging/completion.bash \
			'$(DESTDIR)$(completiondir)'/$$command || exit; \
	done

uninstall-local:
	$(AM_V_at)rm -f $(COMPLETED:%='$(DESTDIR)$(completiondir)/%')

EXTRA_DIST += packaging/completion.bash packaging/man.h2m packaging/spack_repo/cortex/repo.yaml \
	packaging/spack_repo/cortex/packages/cortex/package.py

TESTS += tests/drop-in/test_packaging.py
EXTRA_DIST += tests/drop-in/test_packaging.py
