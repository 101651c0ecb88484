#include "vm/os/symbols.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool describe_in_table(char *out, size_t size_bytes, const char *file, const Elf64_Shdr *table,
                              const Elf64_Shdr *names, uintptr_t offset) {
  const Elf64_Sym *symbols = (const Elf64_Sym *)(file + table->sh_offset);
  for (const Elf64_Sym *symbol = symbols; symbol < symbols + table->sh_size / sizeof *symbol; symbol++) {
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || offset - symbol->st_value >= symbol->st_size) continue;
    snprintf(out, size_bytes, "  %s+0x%lx", file + names->sh_offset + symbol->st_name,
             offset - symbol->st_value);
    return true;
  }
  return false;
}

static void describe_function(char *out, size_t size_bytes, const char *path, uintptr_t offset) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return;
  off_t file_bytes = lseek(fd, 0, SEEK_END);
  char *file = mmap(NULL, file_bytes, PROT_READ, MAP_PRIVATE, fd, 0);
  close(fd);
  if (file == MAP_FAILED) return;
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
  for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++)
    if ((section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM) &&
        describe_in_table(out, size_bytes, file, section, &sections[section->sh_link], offset))
      break;
  munmap(file, file_bytes);
}

void describe_address(char *out, size_t size_bytes, uintptr_t address) {
  Dl_info info;
  if (!dladdr((void *)address, &info)) {
    snprintf(out, size_bytes, "0x%lx", address);
    return;
  }
  uintptr_t offset = address - (uintptr_t)info.dli_fbase;
  size_t length = snprintf(out, size_bytes, "[%s+0x%lx]", basename(info.dli_fname), offset);
  if (length < size_bytes) describe_function(out + length, size_bytes - length, info.dli_fname, offset);
}
