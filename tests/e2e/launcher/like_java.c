#include "tests/e2e/launcher/like_java.h"

#include "common/vec.h"
#include "tests/support/test.h"

static Outcome run_vm(const char *vm, const char *variable, const char *const *arguments) {
  VEC(const char *) command = {0};
  vec_push(&command, "env");
  // A shell starts background jobs with SIGINT ignored.
  vec_push(&command, "--default-signal");
  vec_push(&command, variable);
  vec_push(&command, vm);
  do vec_push(&command, *arguments);
  while (*arguments++);
  Outcome outcome = run_argv(NULL, command.items);
  vec_destroy(&command);
  return outcome;
}

Outcome check_like_java(const char *variable, const char *const *arguments) {
  Outcome theirs = run_vm(HOTSPOT, variable, arguments), ours = run_vm(CJVM, variable, arguments);
  assert_status(ours, theirs.status);
  assert_string_equal(ours.out, theirs.out);
  assert_string_equal(ours.err, theirs.err);
  return ours;
}
