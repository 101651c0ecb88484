// The VM's settings. One table of flags yields the fields, their parsing, the help and the manual's list.
#pragma once

#include "common/buffer.h"
#include "common/vec.h"

// Types: BOOL, INT (int64_t), SIZE (bytes, with k, m or g), REAL, TEXT (NULL when unset).
// clang-format off
#define VM_FLAGS(X) \
  X(SIZE, InitialHeapSize, 0, "The heap's size at the start (-Xms); 0 derives it from the machine's memory") \
  X(SIZE, MaxHeapSize, 0, "The heap's largest size (-Xmx); 0 derives it from the machine's memory") \
  X(SIZE, MaxNewSize, 0, "The young generation's largest size (-Xmn); 0 derives it from NewRatio") \
  X(SIZE, NewSize, 0, "The young generation's size at the start (-Xmn); 0 derives it") \
  X(INT, NewRatio, 2, "The old generation's size as a multiple of the young one's") \
  X(INT, SurvivorRatio, 8, "Eden's size as a multiple of a survivor space's") \
  X(INT, TargetSurvivorRatio, 50, "Promote sooner when survivors fill more than this percentage of their space") \
  X(INT, MaxTenuringThreshold, 15, "The most young collections that an object survives before promotion") \
  X(SIZE, PretenureSizeThreshold, 0, "Allocate larger objects in the old generation; 0 for half of eden") \
  X(INT, MinHeapFreeRatio, 40, "Grow the old generation if a full collection leaves a smaller percentage free") \
  X(INT, MaxHeapFreeRatio, 70, "Shrink the old generation if a full collection leaves a larger percentage free") \
  X(INT, GCTimeRatio, 99, "Grow the heap until the program runs this many times as long as the collector") \
  X(INT, MaxGCPauseMillis, 0, "Shrink eden while young collections take longer than this; 0 for no goal") \
  X(SIZE, MaxRAM, 0, "The memory from which default sizes derive; 0 for the machine's or container's") \
  X(REAL, MaxRAMPercentage, 25, "The default largest heap, as a percentage of memory") \
  X(REAL, MinRAMPercentage, 50, "The same on machines with less than about 250 MiB") \
  X(REAL, InitialRAMPercentage, 1.5625, "The default initial heap, as a percentage of memory") \
  X(BOOL, UseContainerSupport, true, "Respect the memory and processor limits of control groups") \
  X(INT, ActiveProcessorCount, -1, "The number of processors to assume; -1 asks the system") \
  X(BOOL, UseTLAB, true, "Give each thread an allocation buffer") \
  X(BOOL, AlwaysPreTouch, false, "Touch the initial heap's pages at the start") \
  X(BOOL, UseTransparentHugePages, true, "Use huge pages for the heap where they prove cheaper") \
  \
  X(BOOL, UseSerialGC, false, "Collect on one thread; the default with one processor") \
  X(BOOL, UseParallelGC, false, "Collect on several threads; the default otherwise") \
  X(BOOL, UseParallelOldGC, false, "The same as UseParallelGC") \
  X(BOOL, UseParNewGC, false, "The same as UseParallelGC") \
  X(BOOL, UseEpsilonGC, false, "Never collect") \
  X(BOOL, UseG1GC, false, "Runs the Parallel collector, with a warning") \
  X(BOOL, UseConcMarkSweepGC, false, "Runs the Parallel collector, with a warning") \
  X(BOOL, UseZGC, false, "Runs the Parallel collector, with a warning") \
  X(BOOL, UseShenandoahGC, false, "Runs the Parallel collector, with a warning") \
  X(INT, ParallelGCThreads, 0, "Threads in each collection; 0 suits them to the processors and the work") \
  X(BOOL, UseGCOverheadLimit, true, "Throw OutOfMemoryError when Parallel collections achieve almost nothing") \
  X(INT, GCTimeLimit, 98, "The percentage of time in collections above which the overhead limit applies") \
  X(INT, GCHeapFreeLimit, 2, "The percentage of free heap below which the overhead limit applies") \
  X(INT, SoftRefLRUPolicyMSPerMB, 1000, "How long an unused soft reference lasts for each free MiB of heap") \
  X(BOOL, DisableExplicitGC, false, "Ignore System.gc()") \
  X(BOOL, StressGC, false, "Collect at every allocation") \
  X(INT, StressGCInterval, 1, "With StressGC, collect only at each allocation of this many") \
  X(BOOL, VerifyHeap, false, "Check the heap before and after each collection") \
  \
  X(BOOL, PrintGC, false, "Log each collection (-verbose:gc)") \
  X(BOOL, PrintGCDetails, false, "Log each collection with its spaces and times (-Xlog:gc*)") \
  X(BOOL, PrintTenuringDistribution, false, "Log the ages of survivors (-Xlog:gc+age=trace)") \
  X(BOOL, HeapDumpOnOutOfMemoryError, false, "Write a heap dump at the first OutOfMemoryError") \
  X(BOOL, HeapDumpBeforeFullGC, false, "Write a heap dump before each full collection") \
  X(BOOL, HeapDumpAfterFullGC, false, "Write a heap dump after each full collection") \
  X(BOOL, HeapDumpOnCtrlBreak, false, "Write a heap dump at SIGQUIT") \
  X(TEXT, HeapDumpPath, NULL, "The file or folder for heap dumps") \
  X(INT, HeapDumpGzipLevel, 0, "Compress those dumps, from 1 (fastest) to 9; 0 for not at all") \
  X(BOOL, ForkHeapDumps, true, "Write dumps of a running program from a snapshot, while it goes on") \
  X(BOOL, SampleAllocations, false, "Record allocating stacks for dumps; on with HeapDumpOnOutOfMemoryError or a debugger") \
  X(SIZE, AllocationSampleBytes, 0, "The mean distance between samples; 1 records every object, 0 suits the heap") \
  X(BOOL, WaitForDebuggerOnOutOfMemoryError, false, "At the first OutOfMemoryError, wait until a debugger attaches") \
  X(BOOL, ExitOnOutOfMemoryError, false, "Exit with status 3 at the first OutOfMemoryError") \
  X(BOOL, CrashOnOutOfMemoryError, false, "Abort with a crash report at the first OutOfMemoryError") \
  X(TEXT, OnOutOfMemoryError, NULL, "Commands to run at the first OutOfMemoryError; %p is the process id") \
  X(BOOL, PrintClassHistogram, false, "Print the class histogram at SIGQUIT") \
  X(BOOL, PrintConcurrentLocks, false, "List java.util.concurrent locks in the thread dump at SIGQUIT") \
  X(BOOL, UsePerfData, true, "Publish counters for jps and jstat") \
  X(BOOL, PerfDisableSharedMem, false, "The same as -XX:-UsePerfData") \
  X(BOOL, DisableAttachMechanism, false, "Refuse jcmd, jmap, jstack and other tools that attach") \
  X(BOOL, StartAttachListener, false, "Listen for such tools from the start") \
  \
  X(INT, ThreadStackSize, 1024, "A thread's stack in KiB (-Xss)") \
  X(INT, MaxJavaStackTraceDepth, 1024, "The most frames that an exception remembers; 0 for all") \
  X(BOOL, ShowCodeDetailsInExceptionMessages, true, "Say in a NullPointerException what was null") \
  \
  X(SIZE, MaxMetaspaceSize, 0, "The most memory for class metadata; 0 for as much as there is room for") \
  X(BOOL, UseSharedSpaces, true, "Start from a class archive if one suits (off with -Xshare:off)") \
  X(BOOL, DumpSharedSpaces, false, "Write a class archive and exit (-Xshare:dump)") \
  X(BOOL, AutoCreateSharedArchive, true, "If no class archive suits, leave one in the user's cache for next time") \
  X(BOOL, VerifySharedSpaces, false, "Check the class archive's contents even if the file seems unchanged") \
  X(TEXT, SharedArchiveFile, NULL, "The class archive, instead of the one beside libjvm.so") \
  X(TEXT, SharedClassListFile, NULL, "What -Xshare:dump archives, instead of the list beside libjvm.so") \
  X(TEXT, DumpLoadedClassList, NULL, "The file to which to write such a list at exit") \
  X(BOOL, BytecodeVerificationLocal, false, "Verify the boot loader's classes") \
  X(BOOL, BytecodeVerificationRemote, true, "Verify all other classes") \
  X(BOOL, TraceClassLoading, false, "Print each class as it is loaded or unloaded (-verbose:class)") \
  X(BOOL, TraceClassUnloading, false, "Print each class as it is unloaded") \
  X(BOOL, ClassUnloading, true, "Free the classes of unreachable loaders (off with -Xnoclassgc)") \
  \
  X(BOOL, UseCompiler, true, "Compile hot methods (off with -Xint)") \
  X(INT, CompileThreshold, 250, "Calls before a method is compiled; 0 compiles it at once (-Xcomp)") \
  X(BOOL, BackgroundCompilation, true, "Go on interpreting while a method compiles (off with -Xbatch)") \
  X(BOOL, UseOnStackReplacement, true, "Move a frame into compiled code while its loop runs") \
  X(SIZE, ReservedCodeCacheSize, 240 << 20, "The most memory for compiled code; when it is full, the older half goes") \
  X(TEXT, CompileOnly, NULL, "Compile only the methods that match a pattern such as java.util.*::get*") \
  X(TEXT, CompileExcept, NULL, "Do not compile the methods that match this pattern") \
  X(BOOL, Inline, true, "Inline calls") \
  X(INT, MaxInlineLevel, 15, "How deeply inlined calls nest") \
  X(INT, MaxRecursiveInlineLevel, 2, "How often a method is inlined into itself") \
  X(INT, MaxTrivialSize, 12, "The bytes of bytecode up to which a method is inlined even at a rare call") \
  X(INT, MaxInlineSize, 35, "The bytes of bytecode up to which a method is inlined") \
  X(INT, FreqInlineSize, 400, "The bytes of bytecode up to which a method is inlined at a frequent call") \
  X(INT, InlineSmallCode, 6000, "A method whose compiled code has more bytes is not inlined") \
  X(INT, InlineNodeBudget, 4000, "The size of a compilation, in nodes, at which inlining stops") \
  X(INT, FirstInliningPercent, 25, "How much of the last three sizes a method gets until samples show it to be busy") \
  X(BOOL, UseIntrinsics, true, "Compile well-known library methods to special code") \
  X(BOOL, DoEscapeAnalysis, true, "Leave out objects, and their locks, that stay within compiled code") \
  X(BOOL, OptimizeLoops, true, "Move unchanging work and range checks out of loops") \
  X(BOOL, UseSolos, true, "While only one thread is running, let its locks and atomic updates skip the bus lock") \
  X(BOOL, PrintCompilation, false, "Print each method as it is compiled or its code is dropped") \
  X(BOOL, TraceDeoptimization, false, "Print each time compiled code meets what it has left out") \
  X(TEXT, PrintIR, NULL, "Print the compiler's intermediate form of the methods that match this pattern") \
  X(BOOL, PerfMap, false, "Name compiled code in /tmp/perf-PID.map, for Linux's perf") \
  X(INT, StressDeoptimization, 0, "Deoptimise at every so many guards and loop turns, and collect there too with StressGC") \
  X(BOOL, VerifyCompiler, false, "Check the compiler's intermediate form after each pass") \
  \
  X(SIZE, MaxDirectMemorySize, 0, "The most memory in direct buffers; as much as the heap unless set") \
  X(BOOL, ReduceSignalUsage, false, "Leave SIGHUP, SIGINT, SIGTERM and SIGQUIT alone (-Xrs)") \
  X(BOOL, MaxFDLimit, true, "Raise the limit on open files to the hard limit") \
  X(TEXT, ErrorFile, NULL, "The file for a crash report; %p stands for the process's id") \
  X(TEXT, OnError, NULL, "Shell commands to run after a crash; %p stands for the process's id") \
  X(BOOL, ManagementServer, false, "Start the JMX agent, as any -Dcom.sun.management property does") \
  X(BOOL, EnableDynamicAgentLoading, false, "On JDK 21 and later, do not warn when an agent is loaded at run time") \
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
  VEC(char *) logs;         // What follows each "-Xlog:".
  const char *gc_log_file;  // What follows -Xloggc:, or NULL.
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
// Appends vm_arguments, with spaces between them.
void options_print_arguments(Buffer *out);
