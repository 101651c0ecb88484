#include "debugger/control/analysis.h"

#include "debugger/control/heap.h"

#include <sys/stat.h>

bool heap_analysis_open(HeapAnalysis *heap, Debugger *debugger, Value object) {
  *heap = (HeapAnalysis){0};
  Arena *arena = &debugger->scratch;
  if (!debugger_require_program(debugger) || !debugger_private_folder(debugger) ||
      (object.tag && !target_require_cjvm(debugger->target, "Finding an object in the heap's graph")))
    return false;
  heap->folder = arena_printf(arena, "%s/heap", debugger->private_folder);
  if (mkdir(heap->folder, 0700)) return error_set_errno(&debugger->error, "Cannot make %s", heap->folder);
  const char *dump = arena_printf(arena, "%s/heap.hprof", heap->folder);
  if (!heap_dump(debugger, dump, object, object.tag ? &heap->address : NULL)) {
    if (debugger->attached)
      error_prefix(&debugger->error,
                   "For this the VM must share this machine and user; else use \"dump heap\"");
    return false;
  }
  heap->analysis = analyzer_open(dump, arena_printf(arena, "%s/analysis", heap->folder), &debugger->error);
  return heap->analysis;
}

void heap_analysis_close(HeapAnalysis *heap) {
  if (heap->analysis) analyzer_close(heap->analysis);
  if (heap->folder) remove_tree(heap->folder);
}
