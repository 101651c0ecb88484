#include "analyzer/report/views.h"

#include "analyzer/analysis/threads.h"
#include "analyzer/analysis/values.h"

void page_begin(Page *page) {
  if (page->analysis) page->out->spoiled = &page->analysis->heap->database.failed;
}

bool page_finish(Page *page) {
  output_finish(page->out);
  arena_destroy(&page->arena);
  return !page->analysis || heap_check(page->analysis->heap, page->error);
}

size_t page_limit(const Page *page, size_t for_people, size_t for_scripts) {
  return page->query.limit ? page->query.limit : output_is_for_people(page->out) ? for_people : for_scripts;
}

bool page_target(Page *page, Target *target) {
  return target_resolve(page->analysis, page->query.target, target, &page->arena, page->error);
}

bool page_position(Page *page, Position *position) {
  Target target;
  return page_target(page, &target) && target_as_object(&target, page->error) &&
         target_position(page->analysis->heap, &target, position, page->error);
}

Cell page_share(const Page *page, uint64_t bytes) {
  return cell_share(share_of(bytes, page->analysis->heap->summary.bytes));
}

const char *page_describe(Page *page, const Object *object) {
  return (page->query.values ? object_preview : object_detail)(page->analysis, object, &page->arena);
}

void show_path(Page *page, const Path *whole, const char *title, bool brief) {
  Output *out = page->out;
  Arena *arena = &page->arena;
  bool for_people = output_is_for_people(out);
  Path path = brief ? path_in_brief(whole, arena) : *whole;
  output_table(out, "path", title, TABLE_SEQUENCE, "via object detail retained address skipped");
  for (const Step *step = path.steps; step < path.steps + path.count; step++) {
    if (step->skipped && for_people) {
      output_row(out, cell_text("..."),
                 cell_text(counted(arena, step->skipped, "more object", "more objects")), cell_null(),
                 cell_null(), cell_null(), cell_null());
    }
    const char *via = step->via ? step->via : arena_printf(arena, "GC root: %s", path.root_kind);
    output_row(out, cell_text(for_people && step->via ? step_label(step, arena) : via),
               cell_text(object_title(&step->object, arena)), cell_text(page_describe(page, &step->object)),
               cell_bytes(step->retained_bytes), cell_address(step->object.address),
               cell_if(!for_people, cell_count(step->skipped)));
  }
  if (path_weakness(&path))
    output_warning(out, "It is only %s reachable: no chain of ordinary references leads to it.",
                   path_weakness(&path));
}

void show_contents(Page *page, const Contents *contents, const char *title, size_t limit) {
  output_table(page->out, "contents", title, TABLE_PLAIN, "class objects shallow share");
  for (size_t i = 0; i < MIN(contents->class_count, limit); i++) {
    const ClassShare *share = &contents->classes[i];
    output_row(page->out, cell_text(share->class->name), cell_count(share->objects), cell_bytes(share->bytes),
               cell_share(share_of(share->bytes, contents->bytes)));
  }
}

void show_sites(Page *page, const Contents *contents, size_t limit) {
  enum { FRAMES_AROUND = 2 };
  if (!contents->site_count) return;
  output_table(page->out, "allocated_at", "Allocated at", TABLE_SEQUENCE, "share samples stack");
  for (const Site *site = contents->sites; site < contents->sites + MIN(contents->site_count, limit);
       site++) {
    uint32_t own = site->trace.own_frames[0], first = own - MIN(own, FRAMES_AROUND);
    for (uint32_t i = first; i < MIN(site->trace.count, own + FRAMES_AROUND + 1); i++) {
      const char *frame = frame_text(&page->arena, &site->trace.frames[i]);
      output_row(page->out, cell_if(i == first, cell_share(site->share)),
                 cell_if(i == first, cell_count(site->samples)),
                 cell_text(arena_printf(&page->arena, "%s %s", i == own ? "=>" : "  ", frame)));
    }
  }
}
