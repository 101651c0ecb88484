# A script that puts the table of flags that LISTER prints into the documentation.
#   -DLISTER=PROGRAM -DMANUAL=docs/cjvm.md                        replaces the table that ends the page
#   -DLISTER=PROGRAM -DTEMPLATE=IN -DMAN_PAGE=OUT -DVERSION=TEXT  writes the manual page
execute_process(COMMAND ${LISTER} OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)

if(MANUAL)
  file(READ ${MANUAL} page)
  string(REGEX REPLACE "\\| Flag \\| Default .*" "" page "${page}")
  file(WRITE ${MANUAL} "${page}${table}")
else()
  string(REGEX REPLACE "^[^`]*\\| `" "| `" FLAGS "${table}")
  string(REGEX REPLACE "\\| `([A-Za-z0-9]+)` \\| true \\| " ".TP\n.B -XX:+\\1\n" FLAGS "${FLAGS}")
  string(REGEX REPLACE "\\| `([A-Za-z0-9]+)` \\| false \\| " ".TP\n.B -XX:-\\1\n" FLAGS "${FLAGS}")
  string(REGEX REPLACE "\\| `([A-Za-z0-9]+)` \\| ([^|]*) \\| " ".TP\n.B -XX:\\1=\\2\n" FLAGS "${FLAGS}")
  string(REPLACE " |\n" ".\n" FLAGS "${FLAGS}")
  string(REPLACE "-" "\\-" FLAGS "${FLAGS}")
  string(STRIP "${FLAGS}" FLAGS)
  configure_file(${TEMPLATE} ${MAN_PAGE} @ONLY)
  file(TOUCH ${MAN_PAGE})
endif()
