#include "vm/launcher/foreign_flags.h"

#include "common/text.h"
#include "vm/runtime/flags.h"

// Lists are names with a space after each. A name that ends with * stands for all that begin so.
static const char harmless[] =
    "UnlockDiagnosticVMOptions UnlockExperimentalVMOptions UseCompressedOops UseCompressedClassPointers "
    "CreateCoredumpOnCrash OmitStackTraceInFastThrow UseSharedSpaces PrintWarnings VMContinuations ";

static const char without_effect[] =
    // Other collectors, and tuning of HotSpot's.
    "G1* CMS* UseCMS* Shenandoah* ZAllocationSpikeTolerance ZCollectionInterval ZFragmentationLimit "
    "ZGenerational ZProactive ZUncommit ZUncommitDelay AdaptiveSizePolicy* AggressiveHeap AllocateHeapAt "
    "AlwaysActAsServerClassMachine AlwaysTenure ClassUnloadingWithConcurrentMark ConcGCThreads "
    "ExplicitGCInvokesConcurrent ExplicitGCInvokesConcurrentAndUnloadsClasses GCLockerRetryAllocationCount "
    "GCPauseIntervalMillis HeapBaseMinAddress InitialRAMFraction InitialSurvivorRatio "
    "InitialTenuringThreshold InitiatingHeapOccupancyPercent MaxGCMinorPauseMillis MaxRAMFraction "
    "MinHeapSize MinRAMFraction MinSurvivorRatio NeverActAsServerClassMachine NeverTenure OldSize "
    "ParGCCardsPerStrideChunk ParallelCMSThreads ParallelRefProcEnabled PLAB* ResizePLAB ResizeTLAB "
    "ScavengeBeforeFullGC ShrinkHeapInSteps SoftMaxHeapSize StringDeduplication* TLAB* MinTLABSize "
    "UseAdaptiveSizePolicy* UseCondCardMark UseDynamicNumberOf* UseNUMA* UseStringDeduplication "
    "VerifyAfterGC VerifyBeforeGC "
    // Memory and object layout.
    "CompactStrings CompressedClassSpaceSize ContendedPaddingWidth EnableContended LargePageSizeInBytes "
    "MaxMetaspaceFreeRatio MaxPermSize MetaspaceSize MinMetaspaceFreeRatio NativeMemoryTracking "
    "ObjectAlignmentInBytes PermSize RestrictContended StringTableSize SymbolTableSize "
    "TrimNativeHeapInterval UseCGroupMemoryLimitForHeap UseCompactObjectHeaders UseHugeTLBFS UseLargePages* "
    // Class-data sharing.
    "AOT* ArchiveClassesAtExit AutoCreateSharedArchive DumpLoadedClassList RecordDynamicDumpInfo "
    "SharedArchiveFile SharedClassListFile "
    // The compilers.
    "AggressiveOpts AllocatePrefetch* AutoBoxCacheMax CICompilerCount* CodeCache* CompileCommand "
    "CompileCommandFile CompileThresholdScaling CompilerDirectivesFile CompilerThreadStackSize "
    "DontCompileHugeMethods EliminateAllocations EliminateAutoBox EliminateLocks EnableJVMCI* "
    "InitialCodeCacheSize LoopStripMining* LoopUnrollLimit MaxNodeLimit MaxVectorSize "
    "NonNMethodCodeHeapSize NonProfiledCodeHeapSize OnStackReplacePercentage OptimizeFill "
    "OptimizeStringConcat PerBytecodeRecompilationCutoff PerMethodRecompilationCutoff PreserveFramePointer "
    "ProfiledCodeHeapSize SegmentedCodeCache Tier* TrustFinalNonStaticFields TypeProfile* UseAES* UseAVX "
    "UseCodeCacheFlushing UseCountedLoopSafepoints UseFastAccessorMethods UseJVMCI* UseSHA* UseSSE "
    "UseSuperWord "
    // Threads and locks.
    "BiasedLocking* GuaranteedSafepointInterval LockingMode SafepointTimeout* StackReservedPages "
    "StackShadowPages ThreadPriorityPolicy UseBiasedLocking UseHeavyMonitors UseThreadPriorities "
    "VMThreadStackSize "
    // Diagnostics.
    "CheckJNICalls DebugNonSafepoints DisplayVMOutput* ErrorFileToStd* ExtensiveErrorReports FlightRecorder "
    "FlightRecorderOptions GCLogFileSize LogCompilation LogFile LogVMOutput NumberOfGCLogFiles "
    "PrintAdaptiveSizePolicy PrintAssembly PrintCodeCache PrintFLSStatistics PrintGC* PrintHeapAtGC "
    "PrintInlining PrintNMTStatistics PrintPromotionFailure PrintReferenceGC PrintSafepointStatistics* "
    "PrintStringDeduplicationStatistics PrintStringTableStatistics PrintTLAB PrintVMOptions "
    "ShowHiddenFrames ShowMessageBoxOnError StartFlightRecording SuppressFatalErrorMessage "
    "UnlockCommercialFeatures UseFastUnorderedTimeStamps UseGCLogFileRotation UseSplitVerifier "
    "AllowRedefinitionToAddDeleteMethods AllowUserSignalHandlers FailOverToOldVerifier ";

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
  Suggestion suggestion = {name, NULL, strlen(name) / 3 + 1};
  size_t length;
  each_flag (flag) consider(&suggestion, flag->name, strlen(flag->name));
  each_name (other, length, harmless) consider(&suggestion, other, length);
  each_name (other, length, without_effect) consider(&suggestion, other, length);
  return suggestion.best;
}
