// Objects and values as text.
#pragma once

#include "analyzer/analysis/analysis.h"
#include "common/buffer.h"

// Appends up to `limit` characters of a String, StringBuilder, StringBuffer or char[] as valid UTF-8, not yet
// safe to print. Returns its whole length, or -1 for any other object.
int64_t string_append(Heap *heap, const Object *object, size_t limit, Buffer *out);
// The same, safe to print, or NULL.
const char *string_printable(Heap *heap, const Object *object, size_t limit, Arena *arena);

bool class_is_box(const JavaClass *class);
// The primitive inside an Integer or its like; else a value without a type.
Value box_value(const Heap *heap, const Object *object);
double value_real(Value value);

// These two reveal no contents. The title is the class's name, or "class Foo"; the detail is a size or a
// thread's name, or NULL.
const char *object_title(const Object *object, Arena *arena);
const char *object_detail(Analysis *analysis, const Object *object, Arena *arena);
// The contents in a line, safe to print: a quoted string, a box's number, an enum's name, an array's start.
// Else the detail.
const char *object_preview(Analysis *analysis, const Object *object, Arena *arena);
const char *primitive_text(Value value, Arena *arena);

// 1,234,567 and 1.2 MiB.
const char *count_text(Arena *arena, int64_t count);
const char *bytes_text(Arena *arena, int64_t bytes);
// "1 entry", "1,000 entries".
const char *counted(Arena *arena, int64_t count, const char *one, const char *many);
