#include "vm/launcher/foreign_flags.h"

#include "common/text.h"
#include "vm/runtime/flags.h"

// Lists are names with a space after each. A name that ends with * stands for all that begin so.
static const char harmless[] =
    "CreateCoredumpOnCrash OmitStackTraceInFastThrow PrintWarnings UnlockDiagnosticVMOptions "
    "UnlockExperimentalVMOptions UseCompressedClassPointers UseCompressedOops "
    "VMContinuations ";

static const char without_effect[] =
    // Other collectors, and tuning of HotSpot's.
    "AdaptiveSize* AggressiveHeap AllocateHeapAt AlwaysActAsServerClassMachine AlwaysTenure "
    "BindGCTaskThreadsToCPUs CMS* ClassUnloadingWithConcurrentMark ConcGCThreads "
    "ExplicitGCInvokesConcurrent ExplicitGCInvokesConcurrentAndUnloadsClasses G1* GCCardSizeInBytes "
    "GCLockerEdenExpansionPercent GCLockerRetryAllocationCount GCPauseIntervalMillis HeapBaseMinAddress "
    "HeapSizePerGCThread InitialRAMFraction InitialSurvivorRatio InitialTenuringThreshold "
    "InitiatingHeapOccupancyPercent MarkStackSize* MarkSweep* MaxGCMinorPauseMillis MaxRAMFraction "
    "MinHeapDeltaBytes MinHeapSize MinRAMFraction MinSurvivorRatio MinTLABSize NUMA* "
    "NeverActAsServerClassMachine NeverTenure OldPLABSize OldSize PLAB* ParGC* ParallelCMSThreads "
    "ParallelRefProcBalancingEnabled ParallelRefProcEnabled RefDiscoveryPolicy ResizePLAB ResizeTLAB "
    "ScavengeBeforeFullGC Shenandoah* ShrinkHeapInSteps SoftMaxHeapSize StringDeduplication* TLAB* "
    "TenuredGenerationSize* UseAdaptive* UseCMS* UseCondCardMark UseDynamicNumberOf* UseGCTaskAffinity "
    "UseMaximumCompactionOnSystemGC UseNUMA* UseStringDeduplication VerifyAfterGC VerifyBeforeGC "
    "YoungGenerationSize* YoungPLABSize ZAllocationSpikeTolerance ZCollectionInterval* ZFragmentationLimit "
    "ZGenerational ZProactive ZUncommit ZUncommitDelay ZeroTLAB "
    // Memory and object layout.
    "CompactStrings CompressedClassSpaceSize ContendedPaddingWidth EnableContended LargePageSizeInBytes "
    "MaxMetaspaceExpansion MaxMetaspaceFreeRatio MaxPermSize MetaspaceReclaimPolicy MetaspaceSize "
    "MinMetaspaceExpansion MinMetaspaceFreeRatio NativeMemoryTracking ObjectAlignmentInBytes PermSize "
    "PreferContainerQuotaForCPUCount RestrictContended StringTableSize SymbolTableSize "
    "TrimNativeHeapInterval UseCGroupMemoryLimitForHeap UseCompactObjectHeaders UseCompressedStrings "
    "UseContainerCpuShares UseHugeTLBFS UseLargePages* UseSHM UseStringCache "
    // Class-data sharing.
    "AOT* ArchiveClassesAtExit ExtraSharedClassListFile "
    "RecordDynamicDumpInfo RequireSharedSpaces SharedBaseAddress "
    // The compilers.
    "AggressiveOpts AllocatePrefetch* AutoBoxCacheMax C1* CICompilerCount* CodeCache* CompilationMode "
    "CompileCommand CompileCommandFile CompileThresholdScaling CompilerDirectivesFile "
    "CompilerThreadPriority CompilerThreadStackSize CriticalJNINatives DontCompileHugeMethods "
    "EliminateAllocations EliminateAutoBox EliminateLocks EliminateNestedLocks EnableJVMCI* "
    "IncrementalInline InitialCodeCacheSize LoopMaxUnroll LoopStripMining* LoopUnrollLimit MaxNodeLimit "
    "MaxVectorSize MinInliningThreshold NodeLimitFudgeFactor NonNMethodCodeHeapSize "
    "NonProfiledCodeHeapSize OnStackReplacePercentage OptimizeFill OptimizeStringConcat "
    "PerBytecodeRecompilationCutoff PerBytecodeTrapLimit PerMethodRecompilationCutoff PerMethodTrapLimit "
    "PreserveFramePointer ProfiledCodeHeapSize SegmentedCodeCache Tier* TrustFinalNonStaticFields "
    "TypeProfile* UseAES* UseAVX UseCodeCacheFlushing UseCountedLoopSafepoints UseFMA UseFPUForSpilling "
    "UseFastAccessorMethods UseFastJNIAccessors UseJVMCI* UseLoopPredicate UseNewLongLShift UseSHA* UseSSE "
    "UseSuperWord UseTypeSpeculation UseVectorCmov UseXMM* UseXmm* "
    // Threads and locks.
    "AdjustStackSizeForTLS AlwaysLockClassLoader BiasedLocking* GuaranteedSafepointInterval HandshakeALot "
    "JavaPriority* "
    "LockingMode SafepointTimeout* StackRedPages StackReservedPages StackShadowPages StackYellowPages "
    "ThreadPriorityPolicy UseBiasedLocking UseHeavyMonitors UseLinuxPosixThreadCPUClocks UseRTM* "
    "UseSpinning UseSystemMemoryBarrier UseThreadPriorities VMThreadPriority VMThreadStackSize "
    // Diagnostics.
    "AllowRedefinitionToAddDeleteMethods AllowUserSignalHandlers AsyncLogBufferSize CITime CheckJNICalls "
    "DTrace* DebugNonSafepoints DisplayVMOutput* DumpReplayDataOnError ErrorFileToStd* ErrorLogTimeout "
    "ExtendedDTraceProbes ExtensiveErrorReports FailOverToOldVerifier VerifyMethodHandles "
    "ScavengeRootsInCode FlightRecorder FlightRecorderOptions "
    "FullGCHeapDumpLimit GCLogFileSize JavaMonitorsInStackTrace LogCompilation LogFile LogVMOutput "
    "MaxJNILocalCapacity NumberOfGCLogFiles PerfData* PrintAdaptiveSizePolicy PrintAssembly "
    "PrintClassHistogramAfterFullGC PrintClassHistogramBeforeFullGC PrintCodeCache "
    "PrintCodeCacheOnCompilation PrintExtendedThreadInfo PrintFLSStatistics PrintFlagsInitial "
    "PrintFlagsRanges PrintGC* PrintHeapAtGC PrintHeapAtSIGBREAK PrintInlining PrintJNIGCStalls "
    "PrintNMTStatistics PrintPLAB PrintPromotionFailure PrintReferenceGC PrintSafepointStatistics* "
    "PrintStringDeduplicationStatistics PrintStringTableStatistics PrintTLAB PrintVMOptions "
    "ShowHiddenFrames ShowMessageBoxOnError StackTraceInThrowable StartFlightRecording "
    "SuppressFatalErrorMessage TraceClassResolution UnlockCommercialFeatures UseFastUnorderedTimeStamps "
    "UseGCLogFileRotation UseSignalChaining UseSplitVerifier ";

#define each_name(name, length, list) \
  for (const char *name = list; (length = strcspn(name, " ")); name += length + 1)

static bool list_has(const char *list, const char *wanted) {
  size_t length;
  each_name (name, length, list) {
    bool is_prefix = name[length - 1] == '*';
    if (strncmp(name, wanted, length - is_prefix) == 0 && (is_prefix || !wanted[length])) return true;
  }
  return false;
}

ForeignFlag foreign_flag_kind(const char *name) {
  if (list_has(harmless, name)) return FOREIGN_HARMLESS;
  return list_has(without_effect, name) ? FOREIGN_NO_EFFECT : FOREIGN_UNKNOWN;
}

typedef struct Suggestion {
  const char *misspelt;
  char *best;
  size_t distance;
} Suggestion;

static void consider(Suggestion *suggestion, const char *name, size_t length) {
  char *candidate = xstrndup(name, length);
  size_t distance = text_edit_distance(suggestion->misspelt, candidate);
  if (distance < suggestion->distance && !strchr(candidate, '*')) {
    free(suggestion->best);
    *suggestion = (Suggestion){suggestion->misspelt, candidate, distance};
  } else {
    free(candidate);
  }
}

char *similar_flag(const char *name) {
  enum { LONGEST_NAME = 100 };
  if (strlen(name) > LONGEST_NAME) return NULL;
  Suggestion suggestion = {name, NULL, strlen(name) / 3 + 1};
  size_t length;
  each_flag (flag) consider(&suggestion, flag->name, strlen(flag->name));
  each_name (other, length, harmless) consider(&suggestion, other, length);
  each_name (other, length, without_effect) consider(&suggestion, other, length);
  return suggestion.best;
}
