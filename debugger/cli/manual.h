// Documents made from the tables of options and commands.
#pragma once

#include "common/error.h"

// Prints "help", "man", "markdown" (the reference tables of docs/cjdb.md), "bash" or "zsh".
bool manual_print(const char *kind, Error *error);
