#include "tests/e2e/memory/memory.h"

#include <glob.h>
#include <regex.h>

void check_matches(const char *file, int line, const char *text, const char *pattern) {
  regex_t expression;
  require(regcomp(&expression, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) == 0);
  int mismatch = regexec(&expression, text, 0, NULL, 0);
  regfree(&expression);
  if (mismatch) fail_test(file, line, "nothing matches /%s/ in:\n%s", pattern, text);
}

const char *scratch_files(const char *pattern) {
  glob_t found = {0};
  glob(scratch_path(pattern), 0, NULL, &found);
  const char *names = "";
  for (size_t i = 0; i < found.gl_pathc; i++)
    names = format_text("%s%s ", names, strrchr(found.gl_pathv[i], '/') + 1);
  globfree(&found);
  return names;
}
