check_PROGRAMS = examples/on-init examples/count-messages examples/own-translator \
	examples/simulator examples/costliest-paths
LDADD = libcortex-mpich.la libcortex.la
