AC_ARG_VAR([HELP2MAN], [makes the man pages of a checkout; set it to 'no' to do without])
AS_IF([test "$cross_compiling" = yes], [HELP2MAN=no], [AC_CHECK_PROGS([HELP2MAN], [help2man], [no])])
AS_IF([test "$HELP2MAN" != no || test -f "$srcdir/cortex-replay.1"],
      [have_man_pages=yes], [have_man_pages=no])
AM_CONDITIONAL([HAVE_HELP2MAN], [test "$HELP2MAN" != no])
AM_CONDITIONAL([INSTALL_MAN_PAGES], [test "$have_man_pages" = yes])
CORTEX_SUMMARY([man pages], [$have_man_pages], [help2man])
