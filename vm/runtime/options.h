// The VM's settings. One table of flags yields the fields, their parsing, the help and the manual's list.
#pragma once

#include "common/vec.h"

// Types: BOOL, INT (int64_t), SIZE (bytes, with k, m or g), REAL, TEXT (NULL when unset).
// clang-format off
#define VM_FLAGS(X) \
  X(SIZE, InitialHeapSize, 0, "The heap's size at the start (-Xms); 0 derives it from the machine's memory") \
  X(SIZE, MaxHeapSize, 0, "The heap's largest size (-Xmx); 0 derives it from the machine's memory") \
  X(SIZE, MaxNewSize, 0, "The young generation's largest size (-Xmn); 0 derives it from NewRatio") \
  X(BOOL, HeapDumpOnOutOfMemoryError, false, "Write a heap dump at the first OutOfMemoryError") \
  X(TEXT, HeapDumpPath, NULL, "The file or folder for heap dumps") \
  X(BOOL, StressGC, false, "Collect at every allocation") \
  X(BOOL, VerifyHeap, false, "Check the heap before and after each collection") \
  \
  X(INT, ThreadStackSize, 1024, "A thread's stack in KiB (-Xss)") \
  X(INT, MaxJavaStackTraceDepth, 1024, "The most frames that an exception remembers; 0 for all") \
  X(BOOL, ShowCodeDetailsInExceptionMessages, true, "Say in a NullPointerException what was null") \
  \
  X(BOOL, BytecodeVerificationLocal, false, "Verify the boot loader's classes") \
  X(BOOL, BytecodeVerificationRemote, true, "Verify all other classes") \
  X(BOOL, TraceClassLoading, false, "Print each class as it is loaded (-verbose:class)") \
  \
  X(BOOL, UseCompiler, true, "Compile hot methods (off with -Xint)") \
  X(INT, CompileThreshold, 1000, "Calls before a method is compiled; 0 compiles it at once (-Xcomp)") \
  X(BOOL, BackgroundCompilation, true, "Go on interpreting while a method compiles (off with -Xbatch)") \
  \
  X(SIZE, MaxDirectMemorySize, 0, "The most memory in direct buffers; as much as the heap unless set") \
  X(BOOL, ReduceSignalUsage, false, "Leave SIGHUP, SIGINT, SIGTERM and SIGQUIT alone (-Xrs)") \
  X(BOOL, MaxFDLimit, true, "Raise the limit on open files to the hard limit") \
  X(TEXT, ErrorFile, NULL, "The file for a crash report; %p stands for the process's id") \
  X(TEXT, OnError, NULL, "Shell commands to run after a crash; %p stands for the process's id") \
  X(BOOL, ManagementServer, false, "Start the JMX agent, as any -Dcom.sun.management property does") \
  X(BOOL, IgnoreUnrecognizedVMOptions, false, "Pass over unknown options instead of refusing to start") \
  X(BOOL, PrintCommandLineFlags, false, "Print the flags that differ from their defaults") \
  X(BOOL, PrintFlagsFinal, false, "Print every flag with its value") \
  X(BOOL, Help, false, "Describe every flag and exit")
// clang-format on

typedef bool FLAG_BOOL;
typedef int64_t FLAG_INT;
typedef uint64_t FLAG_SIZE;
typedef double FLAG_REAL;
typedef const char *FLAG_TEXT;

typedef struct Flags {
#define X(type, name, initial, help) FLAG_##type name;
  VM_FLAGS(X)
#undef X
} Flags;

extern Flags flags;

// Whether the user gave the flag a value: FLAG_IS_SET(MaxHeapSize). runtime/flags.h reaches flags by name.
#define FLAG_IS_SET(name) flag_is_set(&flags.name)
bool flag_is_set(const void *value);

// From -agentlib:, -agentpath:, -Xrun or -javaagent:, which is the library "instrument".
typedef struct AgentOption {
  const char *library, *arguments; // `arguments` may be NULL.
  bool is_path;
} AgentOption;

typedef struct Property {
  const char *key, *value;
} Property;

typedef struct AssertionOption {
  const char *name; // In internal form. The unnamed package is "".
  bool is_package, enabled;
} AssertionOption;

// What the command line says beyond flags. It is fixed before the first thread exists.
typedef struct Options {
  const char *java_home;
  uint32_t jdk_release;               // 17, 21, ...
  const char *boot_class_path_append; // Or NULL.
  VEC(char *) patch_modules;          // Each MODULE=PATH.
  bool enable_preview;
  const char *jdwp;         // What follows -agentlib:jdwp=, or NULL.
  VEC(char *) logs;         // What follows each -Xlog.
  VEC(char *) vm_arguments; // All, as given.
  VEC(AgentOption) agents;  // All but JDWP.
  VEC(Property) properties; // The system properties that the VM and the command line define.
  VEC(AssertionOption) assertions;
  bool user_assertions, system_assertions; // The defaults.
  bool finalization_disabled;
  int64_t start_nanos;  // In monotonic_nanos.
  int64_t start_millis; // Since the epoch.
} Options;

extern Options options;

// Returns NULL for a property that is not defined.
const char *options_property(const char *key);
// Keeps both pointers.
void options_set_property(const char *key, const char *value);
