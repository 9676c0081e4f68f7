# make bench [PEERS=prefix] [BENCH='stencil fft']
EXTRA_PROGRAMS = bench/client
EXTRA_DIST += bench/run.py bench/blprof.py bench/hpcrun.py
CLEANFILES += $(EXTRA_PROGRAMS)

.PHONY: bench
bench: all
	@$(MAKE) $(AM_MAKEFLAGS) $(EXTRA_PROGRAMS)
	CC='$(CC)' $(PYTHON) $(srcdir)/bench/run.py $(if $(PEERS),--peers '$(PEERS)') $(BENCH)
	$(if $(BENCH),,$(PYTHON) -B $(srcdir)/bench/hpcrun.py)
	$(if $(BENCH),,$(PYTHON) -B $(srcdir)/bench/blprof.py)
