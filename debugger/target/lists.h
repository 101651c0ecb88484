// The plain containers that all of the debugger's layers pass around.
#pragma once

#include "common/vec.h"

// A counted array that vec_each can walk. It usually lives in an arena.
#define LIST(Item) \
  struct {         \
    Item *items;   \
    size_t count;  \
  }

typedef LIST(const char *) Texts;
typedef VEC(const char *) Strings;
