# Cortex's headers include the dumpi/ ones. Beside the original libundumpi, these move out of its way.
AC_ARG_ENABLE([undumpi],
              [AS_HELP_STRING([--disable-undumpi],
                              [leave libundumpi and include/dumpi to an installed sst-dumpi])])
AS_IF([test "$enable_undumpi" = no],
      [dumpiincludedir='${includedir}/cortex/bundled' DUMPI_CFLAGS="-I$dumpiincludedir"],
      [dumpiincludedir='${includedir}'])
AC_SUBST([dumpiincludedir])
AC_SUBST([DUMPI_CFLAGS])
AM_CONDITIONAL([INSTALL_UNDUMPI], [test "$enable_undumpi" != no])
AC_PROG_LN_S
AC_CONFIG_FILES([readers/dumpi/undumpi.pc])
CORTEX_SUMMARY([libundumpi], [${enable_undumpi-yes}], [--enable-undumpi])
