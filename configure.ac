AC_PREREQ([2.71])
AC_INIT([Cortex], [1.2.0], [], [cortex])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AC_CONFIG_SRCDIR([libcortex/calls/calls.txt])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

# CORTEX_SUMMARY(PART, YES-OR-NO, WHAT-TURNS-IT-ON) adds a line to what configure ends with.
AC_DEFUN([CORTEX_SUMMARY], [
    AS_IF([test "$2" = no], [state="no  ($3)"], [state=$2])
    summary="$summary$(printf '\n  %-30s %s' "$1:" "$state")"])
summary=

AC_PROG_CC
AC_SUBST([STANDARD], [-std=gnu23])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#if __GNUC__ < 16 && __clang_major__ < 22
                                    #error
                                    #endif]])],
                  [], [AC_MSG_ERROR([$CC is too old: set CC to GCC 16 or clang 22, or later])])
AC_PROG_CXX
AM_PROG_AR
AC_SYS_LARGEFILE
LT_INIT
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing])])
CORTEX_SUMMARY([shared libraries], [$enable_shared], [--enable-shared])
CORTEX_SUMMARY([static libraries], [$enable_static], [--enable-static])

# Only a checkout needs Python: a tarball holds what the generator writes.
AM_PATH_PYTHON([3.10], [have_interpreter=yes], [have_interpreter=no])
AS_IF([test "$have_interpreter" = no && test ! -f "$srcdir/libcortex/calls/descriptions.inc"],
      [AC_MSG_ERROR([building from a checkout needs Python 3.10 or later])])
AM_CONDITIONAL([HAVE_INTERPRETER], [test "$have_interpreter" = yes])

AC_CHECK_HEADER([argp.h], [], [AC_MSG_ERROR([argp.h is missing: Cortex needs the GNU C library])])
AC_CHECK_HEADER([uthash.h], [], [AC_MSG_ERROR([uthash.h is missing (Debian: uthash-dev)])])
AC_SEARCH_LIBS([pthread_once], [pthread])
PKG_CHECK_MODULES([ZLIB], [zlib], [], [AC_MSG_ERROR([zlib is missing (Debian: zlib1g-dev)])])

# A static link that does not use cortex_open gets zlib only on request: see libcortex/stream/input.c.
AC_SUBST([WITH_GZIP], ["-Wl,-u,cx_gzip"])

AC_ARG_WITH([otf2], [AS_HELP_STRING([--without-otf2], [leave out cortex-replay's OTF2 writer])])
have_otf2=no
AS_IF([test "$with_otf2" != no],
      [PKG_CHECK_MODULES([OTF2], [otf2 >= 3], [have_otf2=yes], [have_otf2=no])])
AS_IF([test "$with_otf2,$have_otf2" = yes,no],
      [AC_MSG_ERROR([OTF2 3 is missing (Debian: libotf2-trace-dev)])])
AM_CONDITIONAL([HAVE_OTF2], [test "$have_otf2" = yes])
AM_COND_IF([HAVE_OTF2], [AC_DEFINE([HAVE_OTF2])])
CORTEX_SUMMARY([OTF2 writer], [$have_otf2], [--with-otf2])

AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [leave out cortex-replay-mpi])])
have_mpi=no
AS_IF([test "$with_mpi" != no],
      [PKG_CHECK_MODULES([MPI], [mpich], [have_mpi=yes],
                         [PKG_CHECK_MODULES([MPI], [ompi-c], [have_mpi=yes], [:])])])
AS_IF([test "$with_mpi,$have_mpi" = yes,no],
      [AC_MSG_ERROR([pkg-config knows neither MPICH nor Open MPI; set MPI_CFLAGS and MPI_LIBS])])
AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])
CORTEX_SUMMARY([cortex-replay-mpi], [$have_mpi], [--with-mpi])

m4_include([readers/dumpi/configure.m4])
m4_include([readers/cube/configure.m4])
m4_include([readers/hpcrun/configure.m4])
m4_include([libcortex-python/configure.m4])
m4_include([packaging/configure.m4])
m4_include([tests/configure.m4])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile libcortex/cortex.pc libcortex-mpich/cortex-mpich.pc])
AC_OUTPUT

AC_MSG_NOTICE([

$PACKAGE_STRING will be built by $CC $CFLAGS, and installed in $prefix.
$summary
])
