// cmocka with the headers that it needs first, and assertions on text.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/base.h"

#define TEST(name) static void name(void **state UNUSED)

// cmocka's failures leave by longjmp, which static analysis cannot see; the abort tells it.
#define fail_now(...) (fail_test(__FILE__, __LINE__, __VA_ARGS__), abort())
#define require(condition) ((condition) ? (void)0 : fail_now("%s", #condition))
#define assert_contains(text, part) check_contains(__FILE__, __LINE__, text, part, true)
#define assert_lacks(text, part) check_contains(__FILE__, __LINE__, text, part, false)

void fail_test(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);
void check_contains(const char *file, int line, const char *text, const char *part, bool expected);
