#include "heapdump/input.h"

#include "common/alloc.h"
#include "common/io.h"
#include "heapdump/gunzip.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#define ZIP_MAGIC "PK\3\4"
#define STARTS_WITH(data, size_bytes, magic) starts_with(data, size_bytes, magic, sizeof(magic) - 1)

enum { COPY_BYTES = 1 << 20 };

static bool starts_with(const uint8_t *data, size_t size_bytes, const char *magic, size_t magic_bytes) {
  return size_bytes >= magic_bytes && memcmp(data, magic, magic_bytes) == 0;
}

// What a file is, if it is one that people mistake for a heap dump.
static const char *foreign_kind(const uint8_t *data, size_t size_bytes) {
#define KIND(magic, description) \
  { magic, sizeof(magic) - 1, description }
  static const struct {
    const char *magic;
    size_t magic_bytes;
    const char *description;
  } kinds[] = {
      KIND("\0\22portable heap dump", "an IBM portable heap dump (PHD), which lacks roots and field names"),
      KIND("FLR\0", "a JFR recording (Java Flight Recorder); read it with the JDK's jfr command"),
      KIND(HPROF_MAGIC "1,", "a text hprof file; have the agent write a binary one with format=b"),
      KIND(HPROF_MAGIC "2,", "a text hprof file; have the agent write a binary one with format=b"),
      KIND("\177ELF", "a core file or other ELF file; get a dump from a core with jhsdb jmap --binaryheap"),
      KIND("MDMP", "a Windows minidump (a core file); get a dump from it with jhsdb jmap --binaryheap"),
      KIND("\xca\xfe\xba\xbe", "a Java class file"),
      KIND("SQLite format 3", "an SQLite database"),
      KIND("\x28\xb5\x2f\xfd", "compressed with zstd; pipe it in with zstd -dc FILE | cjmat -"),
      KIND("\xfd\x37zXZ", "compressed with xz; pipe it in with xz -dc FILE | cjmat -"),
      KIND("BZh", "compressed with bzip2; pipe it in with bzip2 -dc FILE | cjmat -"),
      KIND(ZIP_MAGIC, "a zip file inside a pipe or an archive; give the zip file itself"),
      KIND(GZIP_MAGIC, "compressed twice; unpack it once"),
  };
#undef KIND
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    if (starts_with(data, size_bytes, kinds[i].magic, kinds[i].magic_bytes)) return kinds[i].description;
  }
  enum { TAR_MAGIC_OFFSET = 257 };
  bool tar = size_bytes > TAR_MAGIC_OFFSET && !STARTS_WITH(data, size_bytes, HPROF_MAGIC) &&
             STARTS_WITH(data + TAR_MAGIC_OFFSET, size_bytes - TAR_MAGIC_OFFSET, "ustar");
  return tar ? "a tar archive; pipe its dump in with tar -xOf FILE | cjmat -" : NULL;
}

static bool file_starts_with(int fd, const char *magic) {
  uint8_t start[4];
  ssize_t count = pread(fd, start, sizeof start, 0);
  return count > 0 && starts_with(start, (size_t)count, magic, strlen(magic));
}

bool hprof_input_is_plain(int fd) {
  struct stat info;
  return fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && !file_starts_with(fd, GZIP_MAGIC) &&
         !file_starts_with(fd, ZIP_MAGIC);
}

static zip_file_t *open_largest_entry(zip_t *archive) {
  zip_stat_t largest = {0}, entry;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
    if (zip_stat_index(archive, (zip_uint64_t)i, 0, &entry) == 0 && entry.size > largest.size)
      largest = entry;
  }
  return zip_fopen_index(archive, largest.index, 0);
}

static bool copy_entry(zip_file_t *entry, int out_fd, Error *error) {
  uint8_t *block = xmalloc(COPY_BYTES);
  bool ok = true;
  for (zip_int64_t count; ok && (count = zip_fread(entry, block, COPY_BYTES)) != 0;) {
    if (count < 0) {
      ok = error_set(error, "damaged zip file: %s", zip_file_strerror(entry));
    } else if (!write_all(out_fd, block, (size_t)count)) {
      ok = error_set_errno(error, "cannot write the unpacked dump");
    }
  }
  free(block);
  return ok;
}

static bool unzip(int in_fd, int out_fd, Error *error) {
  int code = 0, own_fd = fcntl(in_fd, F_DUPFD_CLOEXEC, 0);
  zip_t *archive = zip_fdopen(own_fd, 0, &code);
  if (!archive) {
    close(own_fd);
    return error_set(error, "a zip file that is damaged or cut off");
  }
  zip_file_t *entry = open_largest_entry(archive);
  bool ok = entry ? copy_entry(entry, out_fd, error)
                  : error_set(error, "cannot read the zip file: %s", zip_strerror(archive));
  if (entry) zip_fclose(entry);
  zip_discard(archive);
  return ok;
}

bool hprof_input_unpack(int in_fd, int out_fd, Error *error) {
  return file_starts_with(in_fd, ZIP_MAGIC) ? unzip(in_fd, out_fd, error) : gunzip(in_fd, out_fd, error);
}

bool hprof_map(HprofFile *file, int fd, Error *error) {
  struct stat info;
  if (fstat(fd, &info) != 0) return error_set_errno(error, "cannot read it");
  size_t size_bytes = (size_t)info.st_size;
  if (!size_bytes) return hprof_open(file, "", 0, error);
  uint8_t *data = mmap(NULL, size_bytes, PROT_READ, MAP_SHARED, fd, 0);
  if (data == MAP_FAILED) return error_set_errno(error, "cannot map it into memory");
  const char *kind = foreign_kind(data, size_bytes);
  if (kind) error_set(error, "not an HPROF heap dump: this is %s", kind);
  if (!kind && hprof_open(file, data, size_bytes, error)) return true;
  munmap(data, size_bytes);
  *file = (HprofFile){0};
  return false;
}

void hprof_release_pages(const HprofFile *file, uint64_t begin, uint64_t end) {
  begin = align_down(begin, (uint64_t)getpagesize());
  madvise((void *)(file->data + begin), end - begin, MADV_DONTNEED);
}

void hprof_unmap(HprofFile *file) {
  if (file->data) munmap((void *)file->data, file->size_bytes);
  *file = (HprofFile){0};
}
