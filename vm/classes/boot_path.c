#include "vm/classes/boot_path.h"

#include "common/text.h"
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/os/library.h"
#include "vm/runtime/options.h"

#include <dlfcn.h>
#include <sys/stat.h>

// A folder or a jar.
typedef struct PathEntry {
  const char *path;
  const Symbol *module; // The one that it patches, or NULL if it is appended.
  void *jar;            // Once opened.
  bool is_folder;
  struct PathEntry *next;
} PathEntry;

static PathEntry *first_entry, **last_link = &first_entry;
static Mutex entries_lock;

static void add_entries(const Symbol *module, const char *paths) {
  LOCK_SCOPE(&entries_lock);
  for (size_t length; *paths; paths += length + (paths[length] == ':')) {
    length = strcspn(paths, ":");
    if (!length) continue;
    PathEntry *entry = xcalloc(1, sizeof *entry);
    entry->path = xstrndup(paths, length);
    entry->module = module;
    struct stat status;
    entry->is_folder = stat(entry->path, &status) != 0 || S_ISDIR(status.st_mode);
    store_release(last_link, entry);
    last_link = &entry->next;
  }
}

void boot_path_append(const char *path) { add_entries(NULL, path); }

void boot_path_init(void) {
  vec_each (patch, &options.patch_modules) {
    const char *equals = strchr(*patch, '=');
    if (equals) add_entries(symbol_intern(*patch, (size_t)(equals - *patch)), equals + 1);
  }
  if (options.boot_class_path_append) boot_path_append(options.boot_class_path_append);
}

static struct {
  void *(*open)(const char *path, char **message);
  void *(*find)(void *jar, const char *name, int32_t *size_bytes, int32_t *name_length);
  uint8_t (*read)(void *jar, void *entry, uint8_t *data, char *name);
} zip;

static void load_libzip(void) {
  void *library = library_open_in_jdk(options.java_home, "zip");
  zip.open = dlsym(library, "ZIP_Open");
  zip.find = dlsym(library, "ZIP_FindEntry");
  zip.read = dlsym(library, "ZIP_ReadEntry");
}

static ClassBytes read_from_jar(PathEntry *entry, char *file_name) {
  static pthread_once_t loaded = PTHREAD_ONCE_INIT;
  pthread_once(&loaded, load_libzip);
  void *jar = load_acquire(&entry->jar);
  if (!jar) store_release(&entry->jar, jar = zip.open(entry->path, &(char *){NULL}));
  int32_t size_bytes = 0;
  void *found = jar ? zip.find(jar, file_name, &size_bytes, &(int32_t){0}) : NULL;
  if (!found || size_bytes < 0) return (ClassBytes){0};
  uint8_t *data = xmalloc((size_t)size_bytes + 1);
  if (zip.read(jar, found, data, file_name)) return (ClassBytes){data, (size_t)size_bytes, true};
  free(data);
  return (ClassBytes){0};
}

static ClassBytes read_from_folder(const PathEntry *entry, const char *file_name) {
  char *path = xasprintf("%s/%s", entry->path, file_name);
  Buffer contents = {0};
  Error ignored;
  bool found = buffer_read_file(&contents, path, &ignored);
  free(path);
  size_t size_bytes = contents.length;
  if (found) return (ClassBytes){(uint8_t *)buffer_take(&contents), size_bytes, true};
  buffer_destroy(&contents);
  return (ClassBytes){0};
}

static BootClassFile search_entries(const Symbol *module, const Symbol *class_name) {
  for (PathEntry *entry = load_acquire(&first_entry); entry; entry = load_acquire(&entry->next)) {
    if (entry->module != module) continue;
    char *file_name = xasprintf("%s.class", class_name->text);
    ClassBytes bytes =
        entry->is_folder ? read_from_folder(entry, file_name) : read_from_jar(entry, file_name);
    free(file_name);
    if (bytes.data) return (BootClassFile){bytes, entry->path, false};
  }
  return (BootClassFile){0};
}

BootClassFile boot_path_find(const Symbol *class_name) {
  // A class's name has no dots, and with them it could lead out of a folder.
  if (strchr(class_name->text, '.')) return (BootClassFile){0};
  const Package *package = package_find(boot_loader, package_name_of(class_name));
  const Module *module = package ? package->module : boot_loader->unnamed_module;
  if (!load_acquire(&java_base->object)) module = java_base;
  BootClassFile found = search_entries(module->name, class_name);
  if (found.bytes.data || !module->name) return found;
  const char *source = module == java_base ? "jrt:/java.base"
                       : module->location  ? module->location->text
                                           : NULL;
  return (BootClassFile){image_find_class(module->name->text, class_name->text), source, true};
}
