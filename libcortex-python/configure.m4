AC_ARG_WITH([python],
            [AS_HELP_STRING([--without-python], [leave out translators written in Python])])
have_python=no
AS_IF([test "$with_python" != no],
      [PKG_CHECK_MODULES([LIBPYTHON], [python3-embed >= 3.10], [have_python=yes], [:])])
AS_IF([test "$with_python" = yes && test "$have_python" = no],
      [AC_MSG_ERROR([--with-python needs Python 3.10 or later to embed (Debian: python3-dev)])])
AS_IF([test "$have_python" = yes], [
    # Python finds its standard library from its program, which is otherwise looked for in PATH.
    python_prefix=$($PKG_CONFIG --variable=exec_prefix python3-embed)
    python_version=$($PKG_CONFIG --modversion python3-embed)
    AC_SUBST([LIBPYTHON_PROGRAM], ["$python_prefix/bin/python$python_version"])
    AC_CONFIG_FILES([libcortex-python/cortex-python.pc])
])
AM_CONDITIONAL([HAVE_PYTHON], [test "$have_python" = yes])
CORTEX_SUMMARY([translators in Python], [$have_python], [--with-python])
