#include "vm/heap/roots.h"

#include "vm/classes/unloading.h"
#include "vm/heap/cells.h"
#include "vm/heap/spaces.h"
#include "vm/runtime/frames.h"
#include "vm/runtime/hooks.h"

typedef struct FrameRoots {
  FrameVisitor base;
  RootVisitor *roots;
} FrameRoots;

static void visit_frame_slot(FrameVisitor *self, const StackFrame *frame UNUSED, Object **slot) {
  RootVisitor *roots = ((FrameRoots *)self)->roots;
  roots->visit(roots, slot);
}

static void visit_threads(RootVisitor *visitor) {
  FrameRoots frames = {{visit_frame_slot}, visitor};
  each_thread (thread) {
    thread_visit_roots(thread, visitor);
    frames_visit_roots(thread, &frames.base);
  }
}

void roots_visit_strong(RootVisitor *visitor) {
  visit_threads(visitor);
  cells_visit(CELL_STRONG, visitor);
  cells_visit(CELL_GLOBAL, visitor);
  if (hooks.visit_recording) hooks.visit_recording(visitor, false);
}

void roots_visit_all(RootVisitor *visitor, bool marked_loaders_only) {
  roots_visit_strong(visitor);
  cells_visit(CELL_WEAK, visitor);
  for (Loader *loader = first_unloadable_loader; loader; loader = loader->next)
    if (loader->marked || !marked_loaders_only) loader_visit_roots(loader, visitor);
}

typedef struct LoaderRoots {
  RootVisitor base;
  RootVisitor *roots;
  Loader *loader;
} LoaderRoots;

static void visit_loader_slot(RootVisitor *self, Object **slot) {
  LoaderRoots *visit = (LoaderRoots *)self;
  visit->roots->visit(visit->roots, slot);
  if (is_young(*slot)) visit->loader->young_roots = true;
}

void roots_visit_young(RootVisitor *visitor) {
  visit_threads(visitor);
  cells_visit_young(CELL_STRONG, visitor);
  cells_visit_young(CELL_GLOBAL, visitor);
  if (hooks.visit_recording) hooks.visit_recording(visitor, true);
  for (Loader *loader = first_unloadable_loader; loader; loader = loader->next) {
    if (!loader->young_roots) continue;
    loader->young_roots = false;
    loader_visit_roots(loader, &(LoaderRoots){{visit_loader_slot}, visitor, loader}.base);
  }
}
