#include "analyzer/report/views.h"

#include "analyzer/analysis/values.h"

static void show_change(Page *page, const Change *change) {
  output_row(page->out, cell_text(change->name), cell_bytes(change_bytes(change)),
             cell_count(change_objects(change)), cell_bytes(change->bytes[0]), cell_bytes(change->bytes[1]));
}

// What shrank is at the end of the list, and gets a few rows of its own.
static void show_changes(Page *page, const Changes *changes) {
  size_t limit = page_limit(page, 15, SIZE_MAX), shown = 0;
  for (size_t i = 0; i < changes->count; i++) {
    bool shrank_most = change_bytes(&changes->items[i]) < 0 && changes->count - i <= limit / 4;
    if (i >= limit && !shrank_most) continue;
    show_change(page, &changes->items[i]);
    shown++;
  }
  output_omitted(page->out, changes->count, shown);
}

bool view_growth(Page *page) {
  Analysis *before = page->baseline;
  Output *out = page->out;
  Arena *arena = &page->arena;
  const Summary *old = &before->heap->summary, *new = &page->analysis->heap->summary;
  Change total = {"heap", {old->objects, new->objects}, .bytes = {old->bytes, new->bytes}};
  Growth growth = growth_between(before, page->analysis, arena);
  output_note(out, "The heap %s by %s, from %s to %s.", change_bytes(&total) < 0 ? "shrank" : "grew",
              bytes_text(arena, llabs(change_bytes(&total))), bytes_text(arena, old->bytes),
              bytes_text(arena, new->bytes));
  if (!growth.suspect_count) output_note(out, "Nothing grew enough to look like a leak.");
  if (!output_is_for_people(out)) {
    output_table(out, "summary", NULL, TABLE_PLAIN, "name growth objects_growth before after");
    show_change(page, &total);
    output_table(out, "suspects", NULL, TABLE_PLAIN, "held_by growth class address");
  }
  for (size_t i = 0; i < growth.suspect_count; i++) {
    const GrowthSuspect *suspect = &growth.suspects[i];
    const Object *held = &suspect->path.steps[suspect->path.count - 1].object;
    if (output_is_for_people(out)) {
      output_heading(out, "Suspect %zu: what %s holds grew by %s", i + 1, suspect->owner->label,
                     bytes_text(arena, suspect->growth_bytes));
      show_path(page, &suspect->path, NULL, true);
    } else {
      output_row(out, cell_text(suspect->owner->label), cell_bytes(suspect->growth_bytes),
                 cell_text(held->class->name), cell_address(held->address));
    }
  }
  output_table(out, "fields", "By holding field", TABLE_PLAIN, "held_by growth objects_growth before after");
  show_changes(page, &growth.owners);
  output_table(out, "classes", "By class", TABLE_PLAIN, "class growth objects_growth before after");
  show_changes(page, &growth.classes);
  return heap_check(before->heap, page->error);
}
