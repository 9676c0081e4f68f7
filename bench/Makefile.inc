# make bench [PEERS=prefix] [BENCH='stencil many']
EXTRA_PROGRAMS = bench/client bench/profile-client
EXTRA_DIST += $(wildcard $(srcdir)/bench/*.py)
CLEANFILES += $(EXTRA_PROGRAMS)

.PHONY: bench
bench: all
	@$(MAKE) $(AM_MAKEFLAGS) $(EXTRA_PROGRAMS)
	CC='$(CC)' $(PYTHON) -B $(srcdir)/bench/run.py $(if $(PEERS),--peers '$(PEERS)') $(BENCH)
