AC_ARG_WITH([libdw],
            [AS_HELP_STRING([--without-libdw], [do not take function names from binaries])])
AS_IF([test "$with_libdw" != no],
      [PKG_CHECK_MODULES([DW], [libdw], [DW_CFLAGS="$DW_CFLAGS -DCX_HAVE_LIBDW"
                          DW_LIBS="$DW_LIBS -lstdc++"],
                         [AS_IF([test "$with_libdw" = yes], [AC_MSG_ERROR([libdw is missing])])])])
