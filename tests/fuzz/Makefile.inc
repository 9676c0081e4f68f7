# The fuzzer needs clang and its own CFLAGS, so it is built only on request: docs/development.md.
EXTRA_PROGRAMS += tests/fuzz/fuzzer
tests_fuzz_fuzzer_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer
tests_fuzz_fuzzer_SOURCES = \
	tests/fuzz/archives.c tests/fuzz/archives.h tests/fuzz/fuzzer.c tests/fuzz/parts.c \
	tests/fuzz/parts.h tests/fuzz/readings.c tests/fuzz/readings.h
EXTRA_DIST += tests/fuzz/build tests/fuzz/fuzz.py
