#include "debugger/target/sources.h"

#include "common/text.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

// Gradle's build/classes/java/main is this far below its project.
enum { MAX_LEVELS_BELOW_PROJECT = 4 };

#define LAYOUTS                                                                                    \
  "{.,src,test,src/*/java,src/*/kotlin,src/*/webapp,src/main,src/test,java,source,{target,build}/" \
  "generated{-sources,/"                                                                           \
  "sources/*/java}/*}"

typedef struct SourceRoot {
  const char *path;
  bool is_archive, opened;
  zip_t *archive;
  Strings modules; // The first folders in src.zip, each with its slash.
} SourceRoot;

static SourceFile missing;

static void add_root(Sources *sources, const char *path) {
  struct stat status;
  char *real = realpath(path, NULL);
  bool wanted = real && stat(real, &status) == 0;
  vec_each (root, &sources->roots) wanted = wanted && !text_equals(root->path, real);
  if (wanted)
    vec_push(&sources->roots,
             (SourceRoot){arena_strdup(&sources->arena, real), .is_archive = S_ISREG(status.st_mode)});
  free(real);
}

// Adds what a pattern matches, after a prefix that is taken literally.
static void add_roots(Sources *sources, const char *prefix, const char *pattern) {
  Buffer full = {0};
  for (; *prefix; prefix++) buffer_printf(&full, strchr("*?[]{}\\", *prefix) ? "\\%c" : "%c", *prefix);
  buffer_puts(&full, pattern);
  glob_t matches = {0};
  glob(buffer_text(&full), GLOB_BRACE, NULL, &matches);
  for (size_t i = 0; i < matches.gl_pathc; i++) add_root(sources, matches.gl_pathv[i]);
  globfree(&matches);
  buffer_destroy(&full);
}

static void add_project_roots(Sources *sources, const char *container) {
  char *folder = arena_strdup(&sources->arena, container), *slash;
  for (int level = 0; level <= MAX_LEVELS_BELOW_PROJECT && (slash = strrchr(folder, '/')); level++) {
    add_roots(sources, folder, "/" LAYOUTS);
    add_root(sources,
             arena_printf(&sources->arena, "%s/src/%s", folder, file_name(container))); // A module's.
    *slash = 0;
  }
}

// Maven keeps a library's sources beside it, and Gradle in a sister folder.
static void add_source_archives(Sources *sources, const char *jar) {
  const char *name = strrchr(jar, '/');
  int stem_length = (int)(strlen(name) - strlen(".jar"));
  const char *folder = arena_strndup(&sources->arena, jar, name - jar);
  add_roots(sources, folder, arena_printf(&sources->arena, "{,/../*}%.*s-sources.jar", stem_length, name));
}

static void gather_roots(Sources *sources) {
  const Strings *containers = &sources->class_path->containers;
  for (size_t i = sources->user_roots.count; i--;) add_root(sources, sources->user_roots.items[i]);
  vec_each (container, containers)
    if (!text_ends_with(*container, ".jar")) add_project_roots(sources, *container);
  vec_each (container, containers)
    if (text_ends_with(*container, ".jar")) add_source_archives(sources, *container);
  vec_each (container, containers)
    if (text_ends_with(*container, ".jar")) add_project_roots(sources, *container);
  add_roots(sources, ".", "/" LAYOUTS);
  add_roots(sources, ".", "/{*,*/*}/src/*/{java,kotlin}");
  if (sources->java_home) add_roots(sources, sources->java_home, "/{lib,..}/src.zip");
}

static void open_archive(Sources *sources, SourceRoot *root) {
  root->opened = true;
  root->archive = zip_open(root->path, ZIP_RDONLY, NULL);
  vec_push(&root->modules, "");
  for (zip_int64_t i = 0; root->archive && i < zip_get_num_entries(root->archive, 0); i++) {
    const char *member = zip_get_name(root->archive, i, ZIP_FL_ENC_RAW);
    if (member && text_ends_with(member, "/module-info.java"))
      vec_push(&root->modules, arena_strndup(&sources->arena, member, strrchr(member, '/') + 1 - member));
  }
}

// Returns where the file was found, or NULL.
static const char *read_from(Sources *sources, SourceRoot *root, const char *relative_path, Buffer *text) {
  Arena *arena = &sources->arena;
  text->length = 0;
  if (!root->is_archive) {
    const char *path = arena_printf(arena, "%s/%s", root->path, relative_path);
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && buffer_read_file(text, path, &(Error){0})
               ? path
               : NULL;
  }
  if (!root->opened) open_archive(sources, root);
  vec_each (module, &root->modules) {
    const char *member = arena_printf(arena, "%s%s", *module, relative_path);
    if (root->archive && archive_read(root->archive, member, text))
      return arena_printf(arena, "%s!/%s", root->path, member);
  }
  return NULL;
}

static const char *search(Sources *sources, const char *relative_path, bool folders_only, Buffer *text) {
  vec_each (root, &sources->roots) {
    const char *path =
        folders_only && root->is_archive ? NULL : read_from(sources, root, relative_path, text);
    if (path) return path;
  }
  return NULL;
}

// Small programs often keep a file outside the folders of its package. Its declaration tells it from a
// namesake.
static bool declares_package(Arena *arena, const char *text, const char *relative_path) {
  const char *declaration =
      arena_printf(arena, "package %.*s", (int)(strrchr(relative_path, '/') - relative_path),
                   with_replaced(arena, relative_path, '/', '.'));
  const char *found = strstr(text, declaration);
  return found && found[strlen(declaration)] != '.';
}

const SourceFile *sources_find(Sources *sources, const char *relative_path) {
  // Class files are not trusted to point outside the roots.
  if (!relative_path || strstr(relative_path, "../")) return NULL;
  SourceFile *file = text_map_get(&sources->files, relative_path);
  if (file) return file == &missing ? NULL : file;
  if (!sources->roots.count) gather_roots(sources);
  Buffer text = {0};
  const char *name = file_name(relative_path);
  const char *path = search(sources, relative_path, false, &text);
  if (!path && name != relative_path) {
    path = search(sources, name, true, &text);
    if (!declares_package(&sources->arena, buffer_text(&text), relative_path)) path = NULL;
  }
  if (path) {
    file = arena_new(&sources->arena, SourceFile);
    *file = (SourceFile){arena_strdup(&sources->arena, name), .path = path};
    file->lines = split_lines(buffer_text(&text), &sources->arena);
  }
  buffer_destroy(&text);
  text_map_put(&sources->files, relative_path, file ? file : &missing);
  return file;
}

Texts source_imports(const SourceFile *file, bool statics, Arena *arena) {
  Texts imports = {arena_array(arena, const char *, file->lines.count), 0};
  vec_each (line, &file->lines) {
    const char *at = *line + strspn(*line, " \t");
    if (!text_starts_with(at, "import ")) continue;
    at += strlen("import ");
    if (text_starts_with(at, "static ") != statics) continue;
    if (statics) at += strlen("static ");
    at += strspn(at, " \t");
    imports.items[imports.count++] = arena_strndup(arena, at, strcspn(at, "; \t"));
  }
  return imports;
}

void sources_add_root(Sources *sources, const char *folder_or_archive) {
  vec_push(&sources->user_roots, arena_strdup(&sources->names, folder_or_archive));
  sources_refresh(sources);
}

void sources_set_java_home(Sources *sources, const char *java_home) {
  sources->java_home = arena_strdup(&sources->names, java_home);
  sources_refresh(sources);
}

void sources_refresh(Sources *sources) {
  vec_each (root, &sources->roots) {
    if (root->archive) zip_discard(root->archive);
    vec_destroy(&root->modules);
  }
  vec_destroy(&sources->roots);
  text_map_destroy(&sources->files);
  arena_destroy(&sources->arena);
}

void sources_destroy(Sources *sources) {
  sources_refresh(sources);
  vec_destroy(&sources->user_roots);
  arena_destroy(&sources->names);
}
