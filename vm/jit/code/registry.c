#include "vm/jit/code/registry.h"

#include "vm/heap/cells.h"
#include "vm/interp/interp.h"
#include "vm/jit/code/cache.h"
#include "vm/jit/code/frames.h"
#include "vm/jit/log.h"
#include "vm/jit/x86/stubs.h"
#include "vm/runtime/safepoint.h"

// Each recompilation doubles the number of traps that the next one takes.
enum { FIRST_TRAP_LIMIT = 16, MOST_DOUBLINGS = 20 };

// Running threads take the lock. Code is freed only with the world stopped, so they may read without it.
static struct {
  Mutex lock;
  CompiledCode *newest;
  uint32_t serial;
} registry;

// ---- Installing

// The tables follow the CompiledCode in one block, the most aligned first.
#define EACH_TABLE(X, g, machine) \
  X(numbers, machine)             \
  X(objects, machine)             \
  X(inlined, g)                   \
  X(not_overridden, g)            \
  X(guessed, g) X(call_sites, g) X(sites, machine) X(faults, machine) X(descriptions, machine)

static CompiledCode *copy_tables(const Graph *g, const MachineCode *machine) {
  size_t size_bytes = sizeof(CompiledCode);
#define X(table, from) size_bytes += (from)->table.count * VEC_ITEM_BYTES(&(from)->table);
  EACH_TABLE(X, g, machine)
#undef X
  CompiledCode *code = xmalloc(size_bytes);
  *code = (CompiledCode){0};
  char *next = (char *)(code + 1);
#define X(table, from)                     \
  code->table.items = (void *)next;        \
  code->table.count = (from)->table.count; \
  if (code->table.count)                   \
    next = mempcpy(next, (from)->table.items, code->table.count * VEC_ITEM_BYTES(&code->table));
  EACH_TABLE(X, g, machine)
#undef X
  for (uint32_t i = 0; i < g->call_sites.count; i++)
    code->call_sites.items[i] = cell_new_weak(g->call_sites.items[i]);
  return code;
}

static void free_code(CompiledCode *code) {
  vec_each (cell, &code->objects) {
    if (*cell) cell_free(*cell);
  }
  vec_each (cell, &code->call_sites) cell_free(*cell);
  free(code);
}

static void retire(CompiledCode *code) {
  if (code->state != CODE_IN_USE) return;
  code->state = CODE_RETIRED;
  MethodJit *history = code->method->jit;
  if (code->loop_bci >= 0) {
    CompiledCode **link = &history->loop_code;
    while (*link != code) link = &(*link)->next_loop;
    store_release(link, code->next_loop);
  } else if (history->code == code) {
    history->code = NULL;
    history->native_calls = 0;
    if (code->method->code) interp_use_compiled(code->method, false);
    store_release(&code->method->compiled_entry, (void *)interpreted_entry);
  }
}

static void publish(CompiledCode *code, MethodJit *history) {
  if (code->loop_bci >= 0) {
    code->next_loop = history->loop_code;
    store_release(&history->loop_code, code);
    return;
  }
  CompiledCode *replaced = history->code;
  store_release(&history->code, code);
  store_release(&code->method->compiled_entry, (void *)code->start);
  if (replaced)
    retire(replaced);
  else if (code->method->code)
    interp_use_compiled(code->method, true);
}

CompiledCode *registry_install(const Graph *g, const MachineCode *machine_code) {
  MethodJit *history = method_history(g->method);
  CompiledCode *code = copy_tables(g, machine_code);
  code->method = g->method;
  code->loop_bci = g->loop_bci;
  code->is_thrifty = g->is_thrifty;
  code->size_bytes = asm_position(&machine_code->assembler);
  code->call_count = machine_code->call_count;
  code->body_bytes = machine_code->body_bytes;
  code->frame_bytes = machine_code->frame_bytes;
  code->trap_limit = (uint32_t)FIRST_TRAP_LIMIT << MIN(history->compilations, MOST_DOUBLINGS);
  LOCK_SCOPE(&registry.lock);
  if (!cache_place(code)) {
    free_code(code);
    return NULL;
  }
  asm_finish(&machine_code->assembler, code->start);
  code->serial = ++registry.serial;
  code->next = registry.newest;
  registry.newest = code;
  publish(code, history);
  return code;
}

void registry_retire(CompiledCode *code) {
  LOCK_SCOPE(&registry.lock);
  if (code->state == CODE_IN_USE) log_retired(code, "too many traps");
  retire(code);
}

CompiledCode *registry_loop_code(const MethodJit *history, uint32_t bci) {
  CompiledCode *code = load_acquire(&history->loop_code);
  while (code && code->loop_bci != (int32_t)bci) code = load_acquire(&code->next_loop);
  return code;
}

// ---- With the world stopped

static void note_frame(const CompiledFrame *frame) {
  frame->code->has_frames = true;
  if (frame->code->is_invalid) frame_deoptimize_later(frame);
}

static void sweep(void) {
  each_thread (thread) compiled_frames_each(thread, note_frame);
  for (CompiledCode **link = &registry.newest, *code; (code = *link);) {
    if (code->state == CODE_RETIRED && !code->has_frames) {
      *link = code->next;
      cache_release(code);
      free_code(code);
    } else {
      code->has_frames = false;
      link = &code->next;
    }
  }
}

uint32_t registry_invalidate_since(uint32_t serial, CodeFilter is_invalid, const void *context) {
  bool any = false;
  for (CompiledCode *code = registry.newest; code && code->serial > serial; code = code->next) {
    if (code->is_invalid || !is_invalid(code, context)) continue;
    if (code->state == CODE_IN_USE) log_retired(code, "an assumption failed");
    retire(code);
    any = code->is_invalid = true;
  }
  if (any) sweep();
  return registry.serial;
}

void registry_retarget(const Method *method, Method *obsolete) {
  for (const CompiledCode *code = registry.newest; code; code = code->next) {
    for (uint32_t i = 0; code->is_invalid && i < code->sites.count; i++) {
      const ReferenceMap *map = site_map(code, &code->sites.items[i]);
      const FrameRecord *record = map_first_frame(map);
      for (uint32_t left = map->frame_count; left; left--, record = record_next_frame(record))
        if (record_method(record) == method) ((FrameRecord *)record)->method = (uint32_t)(uintptr_t)obsolete;
    }
  }
}

// The older code goes, whether it is hot or not; what is hot comes back.
void registry_make_room(Thread *t) {
  world_stop(t);
  size_t total_bytes = 0, kept_bytes = 0;
  for (const CompiledCode *code = registry.newest; code; code = code->next) total_bytes += code->size_bytes;
  for (CompiledCode *code = registry.newest; code; code = code->next) {
    if (code->state != CODE_IN_USE || (kept_bytes += code->size_bytes) <= total_bytes / 2) continue;
    log_retired(code, "the code cache is full");
    retire(code);
  }
  sweep();
  world_resume(t);
}
