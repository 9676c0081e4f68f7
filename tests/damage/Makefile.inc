DAMAGE_TESTS = tests/damage/test_copies.py tests/damage/test_limits.py tests/damage/test_mishaps.py
EXTRA_DIST += $(DAMAGE_TESTS) tests/damage/faults.c \
	tests/samples/blprof_samples.py tests/samples/caliper_samples.py \
	tests/samples/cube_samples.py tests/samples/dumpi_samples.py tests/samples/hpcdb_samples.py \
	tests/samples/hpcrun_samples.py tests/samples/samples.py

# It stands in front of the sanitizers, so it does not get CFLAGS.
check_SCRIPTS = tests/damage/faults.so
CLEANFILES += $(check_SCRIPTS)

tests/damage/faults.so: tests/damage/faults.c
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) $(STANDARD) -O1 $(WARNINGS) -D_GNU_SOURCE -shared -fPIC \
		-ftls-model=initial-exec -o $@ $< -ldl
