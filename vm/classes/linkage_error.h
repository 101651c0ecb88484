// Throwing errors whose messages name classes, members and loaders the way Java programmers know them.
#pragma once

#include "common/buffer.h"
#include "vm/classes/class.h"

// Throws the class of java.lang with this simple name, and returns false. With a NULL thread it only returns,
// so that the compiler's thread can share code with those that may throw. The format takes:
//   %s  text                  %u  a uint32_t             %S  a Symbol         %N  a Symbol, dotted
//   %C  a Class's name        %K  "class", "abstract class" or "interface"    %O  a Loader
//   %M  a Method, as void a.B.m(int)        %D  the same from a Class, a name and a descriptor
//   %G  a Method without its class, as void m(int)
//   %T  the type of a descriptor Symbol     %U  a Module, as "module m" or "unnamed module @0x1234"
//   %L  where two Classes are (class_describe_location)       %P  where one is, and its loader's parent
bool throw_linkage(Thread *t, const char *error, const char *format, ...) __attribute__((cold));
// Leaf. Appends such a message.
void linkage_format(Buffer *out, const char *format, ...);

// Throws StackOverflowError if C code that recurses as deep as a class file says must stop.
bool stack_has_room(Thread *t);
