// Taking apart the text of source files, command files and paths.
#pragma once

#include "common/arena.h"
#include "debugger/target/lists.h"

// Drops the lines' ends and a byte order mark.
Texts split_lines(const char *text, Arena *arena);
const char *without_byte_order_mark(const char *text);
// Lends what follows the last slash.
const char *file_name(const char *path);
