check_PROGRAMS = examples/on-init examples/count-messages examples/own-translator
LDADD = libcortex-mpich.la libcortex.la
