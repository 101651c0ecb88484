#include "vm/launcher/sharing/dump.h"

#include "common/io.h"
#include "common/text.h"
#include "vm/classes/archive.h"
#include "vm/classes/known.h"
#include "vm/classes/loader.h"
#include "vm/classes/pool.h"
#include "vm/interp/code.h"
#include "vm/launcher/sharing/module_graph.h"
#include "vm/os/library.h"
#include "vm/runtime/options.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define METHOD_PREFIX "#method "
enum { MAX_LIST_BYTES = 64 * MIB };

// The boot loader's metadata is allocated at rising addresses, so they give the order of first use.
typedef struct Use {
  uintptr_t address;
  const Class *cls;
  const Method *method; // NULL for the class itself.
} Use;

static int compare_uses(const void *a, const void *b) {
  return COMPARE(((const Use *)a)->address, ((const Use *)b)->address);
}

void sharing_write_list(void) {
  FILE *file = fopen(flags.DumpLoadedClassList, "we");
  if (!file) return perror(flags.DumpLoadedClassList);
  VEC(Use) uses = {0};
  for (const Class *cls = boot_loader->first_class; cls; cls = cls->next_in_loader) {
    if (!(cls->flags & CLASS_FROM_IMAGE)) continue;
    vec_push(&uses, (Use){(uintptr_t)cls, cls, NULL});
    each_method (method, cls)
      if (method->code && method->translations)
        vec_push(&uses, (Use){(uintptr_t)method->translations, cls, method});
  }
  vec_sort(&uses, compare_uses);
  vec_each (use, &uses) {
    if (use->method)
      fprintf(file, METHOD_PREFIX "%s %s %s\n", use->cls->name->text, use->method->name->text,
              use->method->descriptor->text);
    else
      fprintf(file, "%s\n", use->cls->name->text);
  }
  vec_destroy(&uses);
  if (fclose(file) != 0) perror(flags.DumpLoadedClassList);
}

// Makes the symbols that linking the method's instructions will ask for.
static void intern_operands(const Method *method) {
  const ConstantPool *pool = method->pool;
  Bytecode in;
  for (uint32_t bci = 0; bytecode_decode(method->code, method->code_length, bci, &in); bci += in.length) {
    OperandFormat format = opcode_table[in.op].format;
    uint8_t tag = format >= FMT_CP1 && format <= FMT_CP4 ? pool_tag(pool, in.index) : CONSTANT_Unusable;
    if (tag == CONSTANT_Class || tag == CONSTANT_String)
      pool_utf8(pool, constant_first(pool_constants(pool), in.index));
    if (tag < CONSTANT_Fieldref || tag > CONSTANT_InterfaceMethodref) continue;
    pool_member_name(pool, in.index);
    pool_class_name(pool, pool_member_class(pool, in.index));
  }
}

static const Symbol *next_word(char **line) {
  const char *word = strsep(line, " \t\r");
  return symbol_of(word ? word : "");
}

// What this JDK lacks is passed over, so one list serves every release.
static void archive_line(Thread *t, char *line) {
  bool is_method = text_starts_with(line, METHOD_PREFIX);
  if (is_method) line += strlen(METHOD_PREFIX);
  if (strchr("#@[ \r", *line)) return;
  const Class *cls = class_try_boot(t, next_word(&line));
  if (!cls || !is_method) return;
  const Symbol *name = next_word(&line);
  Method *method = class_declared_method(cls, name, next_word(&line));
  if (!method || !method->code || method->archived_code) return;
  code_archive(method);
  intern_operands(method);
}

static bool read_list(Buffer *list, Error *error) {
  char *path = flags.SharedClassListFile ? xstrdup(flags.SharedClassListFile) : library_sibling("classlist");
  bool read = buffer_read_small_file(list, path, MAX_LIST_BYTES, error);
  free(path);
  return read;
}

static bool fetch_module_graph(Thread *t, bool (*start_modules)(Thread *t), Buffer *graph, Error *error) {
  int fd = memfd_create("module graph", MFD_CLOEXEC), status = 0;
  pid_t child = fd < 0 ? -1 : fork();
  if (child == 0) {
    if (!start_modules(t)) _exit(1);
    module_graph_write(graph);
    _exit(!write_all(fd, graph->data, graph->length));
  }
  if (child < 0 || waitpid(child, &status, 0) < 0)
    return error_set_errno(error, "Cannot start a VM to archive");
  if (status) return error_set(error, "The VM to be archived did not start");
  size_t size_bytes = (size_t)lseek(fd, 0, SEEK_END);
  bool complete = pread(fd, buffer_extend(graph, size_bytes), size_bytes, 0) == (ssize_t)size_bytes;
  close(fd);
  return complete || error_set_errno(error, "Cannot read the boot layer");
}

bool sharing_dump(Thread *t, bool (*start_modules)(Thread *t), Error *error) {
  Buffer list = {0}, graph = {0};
  bool ready = read_list(&list, error) && fetch_module_graph(t, start_modules, &graph, error) &&
               archive_begin(cursor_over(graph.data, graph.length), error);
  if (ready) {
    classes_load_known(t);
    char *text = (char *)buffer_text(&list);
    text += text_byte_order_mark_length(text);
    while (text) archive_line(t, strsep(&text, "\n"));
  }
  bool written = ready && archive_write(error);
  buffer_destroy(&list);
  buffer_destroy(&graph);
  return written;
}
