// -Xlog, with HotSpot's syntax and line format, so that its log viewers work. A message has a topic, which is
// a set of tags, and a level; each output has a least level for each topic.
#pragma once

#include "common/error.h"
#include "vm/os/sync.h"

// clang-format off
#define LOG_TOPICS(X) \
  X(GC, "gc") \
  X(GC_AGE, "gc,age") \
  X(GC_CPU, "gc,cpu") \
  X(GC_HEAP, "gc,heap") \
  X(GC_HEAP_EXIT, "gc,heap,exit") \
  X(GC_INIT, "gc,init") \
  X(GC_METASPACE, "gc,metaspace") \
  X(GC_PROMOTION, "gc,promotion") \
  X(GC_START, "gc,start") \
  X(GC_TASK, "gc,task") \
  X(CLASS_LOAD, "class,load") \
  X(CLASS_LOAD_CAUSE, "class,load,cause") /* Has no lines; ClassLoadingMXBean.isVerbose asks for it. */ \
  X(CLASS_UNLOAD, "class,unload")

typedef enum LogTopic {
#define X(name, tags) TOPIC_##name,
  LOG_TOPICS(X)
#undef X
  TOPIC_COUNT
} LogTopic;
// clang-format on

// An output that is set to a level takes that one and those before it.
typedef enum LogLevel {
  LEVEL_OFF,
  LEVEL_ERROR,
  LEVEL_WARNING,
  LEVEL_INFO,
  LEVEL_DEBUG,
  LEVEL_TRACE
} LogLevel;

// The most that any output takes.
extern uint8_t log_levels[TOPIC_COUNT];

// All are thread-safe leaves.
static inline bool log_is_enabled(LogTopic topic, LogLevel level) {
  return UNLIKELY(load_relaxed(&log_levels[topic]) >= level);
}
// Each line of the text is decorated. It needs no final newline.
void log_write(LogTopic topic, LogLevel level, const char *format, ...) PRINTF_LIKE(3);
#define log_info(topic, ...) \
  (log_is_enabled(topic, LEVEL_INFO) ? log_write(topic, LEVEL_INFO, __VA_ARGS__) : (void)0)

// Any of these may be NULL or empty, for its default.
typedef struct LogSetting {
  const char *selections;     // "gc*=debug,class+load", or "disable"
  const char *output;         // "stdout", "stderr", "file=PATH" or PATH
  const char *decorators;     // "uptime,level,tags"
  const char *output_options; // "filecount=5,filesize=20m"
} LogSetting;

bool log_apply(const LogSetting *setting, Error *error);
// The same for what follows "-Xlog:", the four parts with colons between them.
bool log_configure(const char *text, Error *error);
// Whether standard output takes the topic at LEVEL_INFO.
bool log_goes_to_standard_output(LogTopic topic);
