AC_PREREQ([2.69])
AC_INIT([Cortex], [1.0.0], [], [cortex])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AC_CONFIG_SRCDIR([libcortex/calls/calls.txt])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
AC_SYS_LARGEFILE
LT_INIT
PKG_PROG_PKG_CONFIG

# Only a checkout needs Python: a tarball holds what the generator writes.
AM_PATH_PYTHON([3.10], [], [PYTHON=false])
AS_IF([test "$PYTHON" = false && test ! -f "$srcdir/libcortex/calls/descriptions.inc"],
      [AC_MSG_ERROR([building from a checkout needs Python 3.10 or later])])

AC_CHECK_HEADER([uthash.h], [], [AC_MSG_ERROR([uthash.h is missing (Debian: uthash-dev)])])
AC_SEARCH_LIBS([pthread_once], [pthread])
PKG_CHECK_MODULES([ZLIB], [zlib], [], [AC_MSG_ERROR([zlib is missing (Debian: zlib1g-dev)])])

# A static link that does not use cortex_open gets zlib only on request: see libcortex/stream/input.c.
AC_SUBST([WITH_GZIP], ["-Wl,-u,cx_gzip"])

PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

# The test oracle reaches into one build of MPICH.
PKG_CHECK_MODULES([MPICH], [mpich = 4.0.2], [have_oracle=yes], [have_oracle=no])
AC_PATH_PROGS([MPIEXEC], [mpiexec.mpich mpiexec.hydra])
AC_SUBST([STATIC_MPICH], ["-l:libmpich.a -lucp -lucs -lhwloc -lpthread -lm"])
other_libs=$LIBS
LIBS=$STATIC_MPICH
AC_CHECK_FUNC([MPIDI_UCX_mpi_comm_commit_pre_hook], [], [have_oracle=no])
LIBS=$other_libs
AS_IF([test -z "$MPIEXEC"], [have_oracle=no])
AM_CONDITIONAL([HAVE_ORACLE], [test "$have_oracle" = yes])

AC_ARG_WITH([otf2], [AS_HELP_STRING([--without-otf2], [leave out cortex-replay's OTF2 writer])])
have_otf2=no
AS_IF([test "$with_otf2" != no],
      [PKG_CHECK_MODULES([OTF2], [otf2 >= 3], [have_otf2=yes], [have_otf2=no])])
AS_IF([test "$with_otf2,$have_otf2" = yes,no], [AC_MSG_ERROR([OTF2 3 is missing])])
AM_CONDITIONAL([HAVE_OTF2], [test "$have_otf2" = yes])
AM_COND_IF([HAVE_OTF2], [AC_DEFINE([HAVE_OTF2])])

m4_include([readers/dumpi/configure.m4])
m4_include([readers/cube/configure.m4])
m4_include([readers/caliper/configure.m4])
m4_include([readers/hpcrun/configure.m4])

m4_include([libcortex-python/configure.m4])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile libcortex/cortex.pc libcortex-mpich/cortex-mpich.pc])
AC_OUTPUT

AC_MSG_NOTICE([

  prefix:              $prefix
  OTF2 writer:         $have_otf2
  Python translators:  $have_python
  tests (Check):       $have_check
  tests (real MPICH):  $have_oracle
])
