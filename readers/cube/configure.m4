PKG_CHECK_MODULES([XML], [libxml-2.0 >= 2.9], [],
                  [AC_MSG_ERROR([libxml2 is missing (Debian: libxml2-dev)])])
PKG_CHECK_MODULES([DEFLATE], [libdeflate], [],
                  [AC_MSG_ERROR([libdeflate is missing (Debian: libdeflate-dev)])])
