#include "debugger/target/class_path.h"

#include "common/text.h"
#include "debugger/target/class_file.h"

#include <dirent.h>
#include <glob.h>
#include <sys/stat.h>
#include <zip.h>

// The class path is "." by default, and that may be a whole home folder.
enum { MAX_FILES_PER_FOLDER_TREE = 200000, MAX_MEMBER_BYTES = 64 << 20 };

#define CLASS_SUFFIX ".class"

bool archive_read(zip_t *archive, const char *member, Buffer *bytes) {
  zip_stat_t status;
  if (zip_stat(archive, member, 0, &status) || status.size > MAX_MEMBER_BYTES) return false;
  zip_file_t *file = zip_fopen_index(archive, status.index, 0);
  if (!file) return false;
  bool ok = zip_fread(file, buffer_extend(bytes, status.size), status.size) == (zip_int64_t)status.size;
  zip_fclose(file);
  return ok;
}

static void close_archive(ClassPath *path) {
  if (path->archive) zip_discard(path->archive);
  path->archive = NULL;
  path->archive_path = NULL;
}

static zip_t *open_archive(ClassPath *path, const char *container) {
  if (path->archive_path != container) {
    close_archive(path);
    path->archive = zip_open(container, ZIP_RDONLY, NULL);
    path->archive_path = container;
  }
  return path->archive;
}

static bool is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

// A manifest's long lines are folded: a line that starts with a space continues the one before.
char *manifest_attribute(zip_t *jar, const char *name, Arena *arena) {
  Buffer manifest = {0};
  const char *key = arena_printf(arena, "\n%s: ", name);
  const char *at =
      archive_read(jar, "META-INF/MANIFEST.MF", &manifest) ? strstr(buffer_text(&manifest), key) : NULL;
  char *value = at ? arena_alloc(arena, strlen(at)) : NULL, *end = value;
  for (at = at ? at + strlen(key) : ""; *at; at++) {
    if (*at == '\n' && *++at != ' ') break;
    if (*at != '\r' && at[-1] != '\n') *end++ = *at;
  }
  buffer_destroy(&manifest);
  return value;
}

static void add_container(ClassPath *path, const char *location) {
  char *real = realpath(location, NULL);
  if (!real) return;
  const char *container = arena_strdup(&path->arena, real);
  free(real);
  vec_each (known, &path->containers)
    if (text_equals(*known, container)) return;
  vec_push(&path->containers, container);
  class_path_refresh(path);
  zip_t *archive = is_folder(container) ? NULL : open_archive(path, container);
  char *list = archive ? manifest_attribute(archive, "Class-Path", &path->arena) : NULL;
  if (!list) return;
  class_path_add(path, with_replaced(&path->arena, list, ' ', ':'),
                 arena_strndup(&path->arena, container, strrchr(container, '/') - container));
}

// Adds what matches `start` and `pattern` together, where `marker` matches below it.
static void add_matches(ClassPath *path, const char *start, const char *pattern, const char *marker) {
  glob_t found = {0};
  glob(arena_printf(&path->arena, "%s%s%s", start, pattern, marker), 0, NULL, &found);
  for (size_t i = 0; i < found.gl_pathc; i++)
    add_container(path,
                  arena_strndup(&path->arena, found.gl_pathv[i], strlen(found.gl_pathv[i]) - strlen(marker)));
  globfree(&found);
}

void class_path_add(ClassPath *path, const char *list, const char *base_folder) {
  for (char *rest = arena_strdup(&path->arena, list), *part; (part = strsep(&rest, ":"));) {
    const char *location = *part == '/' ? part : arena_printf(&path->arena, "%s/%s", base_folder, part);
    if (text_ends_with(location, "/*"))
      add_matches(path, location, ".jar", "");
    else
      add_container(path, location);
  }
}

void class_path_add_modules(ClassPath *path, const char *list) {
  for (char *rest = arena_strdup(&path->arena, list), *part; (part = strsep(&rest, ":"));) {
    if (!*part) continue;
    add_container(path, part);
    add_matches(path, part, "/*.jar", "");
    add_matches(path, part, "/*", "/module-info" CLASS_SUFFIX);
  }
}

void class_path_refresh(ClassPath *path) {
  close_archive(path);
  name_index_destroy(&path->by_name);
  name_index_destroy(&path->by_package);
  path->indexed = false;
}

void class_path_destroy(ClassPath *path) {
  class_path_refresh(path);
  vec_destroy(&path->containers);
  vec_destroy(&path->classes);
  arena_destroy(&path->arena);
}

static void add_class(ClassPath *path, const char *container, const char *member, bool in_archive) {
  if (!text_ends_with(member, CLASS_SUFFIX) || strchr(member, '-')) return; // module-info, META-INF
  char *name = with_replaced(&path->arena, member, '/', '.');
  name[strlen(name) - strlen(CLASS_SUFFIX)] = 0;
  vec_push(&path->classes, (ClassEntry){name, container, in_archive, NULL});
}

// Breadth first, so that the limit cuts off the deepest folders.
static void index_folder(ClassPath *path, const char *container) {
  Arena names = {0};
  Strings packages = {0};
  vec_push(&packages, "");
  size_t files_seen = 0;
  for (size_t i = 0; i < packages.count && files_seen < MAX_FILES_PER_FOLDER_TREE; i++) {
    DIR *folder = opendir(arena_printf(&names, "%s/%s", container, packages.items[i]));
    for (struct dirent *file; folder && (file = readdir(folder)); files_seen++) {
      if (text_ends_with(file->d_name, CLASS_SUFFIX))
        add_class(path, container, arena_printf(&names, "%s%s", packages.items[i], file->d_name), false);
      else if ((file->d_type == DT_DIR || file->d_type == DT_UNKNOWN) && !strpbrk(file->d_name, ".- "))
        vec_push(&packages, arena_printf(&names, "%s%s/", packages.items[i], file->d_name));
    }
    if (folder) closedir(folder);
  }
  vec_destroy(&packages);
  arena_destroy(&names);
}

static void index_archive(ClassPath *path, const char *container) {
  zip_t *archive = open_archive(path, container);
  for (zip_int64_t i = 0; archive && i < zip_get_num_entries(archive, 0); i++) {
    const char *member = zip_get_name(archive, i, ZIP_FL_ENC_RAW);
    if (member) add_class(path, container, member, true);
  }
}

static char *package_of(const char *name) { return xstrndup(name, name_without_package(name) - name); }

const ClassEntries *class_path_classes(ClassPath *path) {
  if (path->indexed) return &path->classes;
  path->indexed = true;
  path->classes.count = 0;
  vec_each (container, &path->containers) {
    if (is_folder(*container))
      index_folder(path, *container);
    else
      index_archive(path, *container);
  }
  vec_each (entry, &path->classes) {
    name_index_add_class(&path->by_name, entry->name, entry);
    char *package = package_of(entry->name);
    name_index_add(&path->by_package, package, entry);
    free(package);
  }
  return &path->classes;
}

const IndexList *class_path_named(ClassPath *path, const char *written) {
  class_path_classes(path);
  return name_index_get_classes(&path->by_name, written);
}

const IndexList *class_path_package_of(ClassPath *path, const char *name) {
  class_path_classes(path);
  char *package = package_of(name);
  const IndexList *classes = name_index_get(&path->by_package, package);
  free(package);
  return classes;
}

ClassEntry *class_path_find(ClassPath *path, const char *name) {
  each_indexed (entry, class_path_named(path, name))
    if (text_equals(((ClassEntry *)entry->item)->name, name)) return entry->item;
  return NULL;
}

static const char *member_name(const ClassEntry *entry, Arena *arena) {
  return arena_printf(arena, "%s" CLASS_SUFFIX, with_replaced(arena, entry->name, '.', '/'));
}

const char *class_entry_file(const ClassEntry *entry, Arena *arena) {
  return arena_printf(arena, "%s/%s", entry->container, member_name(entry, arena));
}

bool class_path_read(ClassPath *path, const ClassEntry *entry, Buffer *bytes) {
  if (!entry->in_archive) return buffer_read_file(bytes, class_entry_file(entry, &path->arena), &(Error){0});
  zip_t *archive = open_archive(path, entry->container);
  return archive && archive_read(archive, member_name(entry, &path->arena), bytes);
}

static void link_lineage(ClassPath *path, Type *type, const char *super_name) {
  ClassEntry *entry = super_name ? class_path_find(path, super_name) : NULL;
  Type *super = entry ? class_path_type(path, entry) : NULL;
  size_t inherited = super ? super->lineage.count : 0; // Also 0 if the class is its own ancestor.
  type->lineage = (TypeList){arena_array(&path->arena, Type *, inherited + 1), inherited + 1};
  type->lineage.items[0] = type;
  for (size_t i = 0; i < inherited; i++) type->lineage.items[i + 1] = super->lineage.items[i];
  type->has_unknown_ancestor =
      super ? super->has_unknown_ancestor : super_name && !text_starts_with(super_name, "java.lang.");
}

Type *class_path_type(ClassPath *path, ClassEntry *entry) {
  if (entry->type) return entry->type;
  Buffer bytes = {0};
  const char *super_name = NULL;
  Type *type =
      class_path_read(path, entry, &bytes) ? class_file_type(&path->arena, &bytes, &super_name) : NULL;
  buffer_destroy(&bytes);
  if (!type || !text_equals(type->name, entry->name)) return NULL;
  entry->type = type;
  link_lineage(path, type, super_name);
  return type;
}
