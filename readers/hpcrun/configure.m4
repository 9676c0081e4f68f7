AC_ARG_WITH([libdw],
            [AS_HELP_STRING([--without-libdw], [do not take function names from binaries])])
have_libdw=no
AS_IF([test "$with_libdw" != no],
      [PKG_CHECK_MODULES([DW], [libdw],
                         [AC_CHECK_LIB([stdc++], [__cxa_demangle], [have_libdw=yes])], [:])])
AS_IF([test "$with_libdw,$have_libdw" = yes,no],
      [AC_MSG_ERROR([libdw or libstdc++ is missing (Debian: libdw-dev, g++)])])
AS_IF([test "$have_libdw" = yes],
      [DW_CFLAGS="$DW_CFLAGS -DCX_HAVE_LIBDW" DW_LIBS="$DW_LIBS -lstdc++"], [DW_LIBS=])
CORTEX_SUMMARY([function names from binaries], [$have_libdw], [--with-libdw])
