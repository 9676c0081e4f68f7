PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
CORTEX_SUMMARY([tests of the library], [$have_check], [Check])
CORTEX_SUMMARY([tests of the commands], [$have_interpreter], [Python 3.10])

# The test oracle reaches into one build of MPICH.
PKG_CHECK_MODULES([MPICH], [mpich = 4.0.2], [have_oracle=yes], [have_oracle=no])
AC_PATH_PROGS([MPIEXEC], [mpiexec.mpich mpiexec.hydra])
AC_SUBST([STATIC_MPICH], ["-l:libmpich.a -lucp -lucs -lhwloc -lpthread -lm"])
other_libs=$LIBS
LIBS=$STATIC_MPICH
AC_CHECK_FUNC([MPIDI_UCX_mpi_comm_commit_pre_hook], [], [have_oracle=no])
LIBS=$other_libs
AS_IF([test -z "$MPIEXEC" || test "$have_interpreter" = no], [have_oracle=no])
AM_CONDITIONAL([HAVE_ORACLE], [test "$have_oracle" = yes])
CORTEX_SUMMARY([tests against MPICH], [$have_oracle], [the static MPICH 4.0.2, with ch4:ucx])
