#include "analyzer/store/seal.h"

#include "common/alloc.h"
#include "common/bytes.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <unistd.h>

// See "The Database Header" in SQLite's description of its file format.
enum {
  WRITE_VERSION_OFFSET = 18,
  READ_ONLY_VERSION = 3,
  SUMMED_BYTES = SEALED_PAGE_BYTES - sizeof(uint32_t)
};

// Stands in for an open file's methods.
typedef struct Seal {
  sqlite3_io_methods methods;
  const sqlite3_io_methods *plain;
  Database *witness;
  uint8_t page[SEALED_PAGE_BYTES];
} Seal;

// The page's place is summed too, so that one that strays is noticed.
static uint32_t checksum(const uint8_t *page, int64_t offset) {
  return libdeflate_crc32((uint32_t)(offset / SEALED_PAGE_BYTES) + 1, page, SUMMED_BYTES);
}

// SQLite reads a page or a part of one.
static int read_checked(sqlite3_file *file, void *data, int size_bytes, sqlite3_int64 offset) {
  Seal *seal = (Seal *)file->pMethods;
  int64_t within = offset % SEALED_PAGE_BYTES;
  uint8_t *page = size_bytes == SEALED_PAGE_BYTES ? data : seal->page;
  int status = seal->plain->xRead(file, page, SEALED_PAGE_BYTES, offset - within);
  if (status != SQLITE_OK && status != SQLITE_IOERR_SHORT_READ) return status;
  if (within + size_bytes > SEALED_PAGE_BYTES || load_be32(page + SUMMED_BYTES) != checksum(page, offset)) {
    database_fail(seal->witness, "a page has a wrong checksum");
    return SQLITE_IOERR_DATA;
  }
  if (page != data) memcpy(data, page + within, (size_t)size_bytes);
  return status;
}

static int write_sealed(sqlite3_file *file, const void *data, int size_bytes, sqlite3_int64 offset) {
  Seal *seal = (Seal *)file->pMethods;
  assert(size_bytes == SEALED_PAGE_BYTES);
  memcpy(seal->page, data, SEALED_PAGE_BYTES);
  if (!offset) seal->page[WRITE_VERSION_OFFSET] = READ_ONLY_VERSION;
  store_be32(seal->page + SUMMED_BYTES, checksum(seal->page, offset));
  return seal->plain->xWrite(file, seal->page, size_bytes, offset);
}

static int close_sealed(sqlite3_file *file) {
  Seal *seal = (Seal *)file->pMethods;
  file->pMethods = seal->plain;
  free(seal);
  return file->pMethods->xClose(file);
}

static Seal *apply(sqlite3 *connection, const char *schema, Database *witness) {
  sqlite3_file *file = NULL;
  sqlite3_file_control(connection, schema, SQLITE_FCNTL_FILE_POINTER, &file);
  assert(file && file->pMethods);
  Seal *seal = xmalloc(sizeof *seal);
  seal->methods = *file->pMethods;
  seal->methods.iVersion = 1; // Later versions may map pages rather than read them.
  seal->methods.xClose = close_sealed;
  seal->plain = file->pMethods;
  seal->witness = witness;
  file->pMethods = &seal->methods;
  return seal;
}

void seal_new_database(Database *database) {
  apply(database->handle, "main", database)->methods.xWrite = write_sealed;
  sqlite3_file_control(database->handle, "main", SQLITE_FCNTL_RESERVE_BYTES,
                       &(int){SEALED_PAGE_BYTES - SUMMED_BYTES});
}

void seal_check_reads(sqlite3 *connection, const char *schema, Database *witness) {
  apply(connection, schema, witness)->methods.xRead = read_checked;
}

void seal_break(const char *path) {
  int fd = open(path, O_WRONLY | O_CLOEXEC);
  if (fd < 0) return;
  (void)!pwrite(fd, &(uint32_t){0}, sizeof(uint32_t), SUMMED_BYTES);
  close(fd);
}
