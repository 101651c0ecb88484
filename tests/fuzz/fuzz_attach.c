// Sends each input to the attach socket of a VM in this process, as jcmd or jmap would.
//
// The VM obeys, so inputs are confined first. They lose their slashes and double dots, which leaves them only
// the files of a scratch folder. Those that would load an agent, admit a debugger (which can run any code) or
// start a JMX listener are dropped. No flag that starts a program can be set through the socket.
#include "common/jdwp_vendor.h"
#include "common/text.h"
#include "tests/fuzz/embedded_vm.h"
#include "tests/fuzz/fuzz.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

// LeakSanitizer does not look into metaspace, so it would report all that only a class points to.
__attribute__((visibility("default"))) int __lsan_is_turned_off(void) { return 1; }

static char scratch_path[] = "/tmp/fuzz-attach.XXXXXX";
static DIR *scratch;

static void empty_scratch(void) {
  rewinddir(scratch);
  for (const struct dirent *entry; (entry = readdir(scratch));) unlinkat(dirfd(scratch), entry->d_name, 0);
}

static void clean_up(void) {
  embedded_vm_remove_socket();
  rmdir(scratch_path);
}

static void start(void) {
  if (!mkdtemp(scratch_path) || !(scratch = opendir(scratch_path))) abort();
  char folder_option[64];
  snprintf(folder_option, sizeof folder_option, "-Duser.dir=%s", scratch_path);
  const char *const options[] = {"-Xint", "-Xmx16m", "-XX:+UseSerialGC", "-XX:-ForkHeapDumps", folder_option};
  embedded_vm_start(options, COUNT_OF(options));
  atexit(clean_up);
}

// Commands are split into words without their quotes, so those are looked through.
static bool confine(Buffer *request) {
  Buffer unquoted = {0};
  char previous = 0;
  for (size_t i = 0; i < request->length; i++) {
    char *at = &request->data[i];
    if (*at == '"' || *at == '\'') continue;
    if (*at == '/' || (*at == '.' && previous == '.')) *at = '_';
    buffer_u8(&unquoted, previous = *at);
  }
  static const char *const forbidden_operations[] = {"load", JDWP_ATTACH_OPERATION};
  static const char forbidden_commands[] = "ManagementAgent.start";
  bool safe =
      !memmem(buffer_text(&unquoted), unquoted.length, forbidden_commands, strlen(forbidden_commands));
  const char *version = buffer_text(request);
  for (size_t i = 0; strlen(version) < request->length && i < COUNT_OF(forbidden_operations); i++)
    safe &= !text_equals(version + strlen(version) + 1, forbidden_operations[i]);
  buffer_destroy(&unquoted);
  return safe;
}

// Returns the reply's first byte, or 0 without one.
static char ask(const char *request, size_t size_bytes) {
  int fd = embedded_vm_connect();
  TEMP_FAILURE_RETRY(send(fd, request, size_bytes, MSG_NOSIGNAL));
  shutdown(fd, SHUT_WR);
  char first = 0, ignored[16 * KIB];
  TEMP_FAILURE_RETRY(recv(fd, &first, 1, 0));
  while (TEMP_FAILURE_RETRY(recv(fd, ignored, sizeof ignored, 0)) > 0) continue;
  close(fd);
  return first;
}

// This also shows that the listener has survived.
static void undo_settings(void) {
  static const char request[] = "1\0jcmd\0VM.log disable\n"
                                "VM.set_flag HeapDumpBeforeFullGC false\n"
                                "VM.set_flag HeapDumpAfterFullGC false\n"
                                "VM.set_flag HeapDumpOnCtrlBreak false\n"
                                "VM.set_flag PrintClassHistogram false\0\0";
  if (ask(request, sizeof request) != '0') abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes) {
  if (!scratch) start();
  Buffer request = {0};
  buffer_append(&request, data, size_bytes);
  if (confine(&request)) {
    // libFuzzer's own paths are relative to the folder in which it started.
    int home = open(".", O_RDONLY | O_DIRECTORY);
    if (fchdir(dirfd(scratch)) != 0) abort();
    ask(request.data, request.length);
    undo_settings();
    if (fchdir(home) != 0) abort();
    close(home);
    empty_scratch();
  }
  buffer_destroy(&request);
  return 0;
}
