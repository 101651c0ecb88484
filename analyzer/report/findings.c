#include "analyzer/report/findings.h"

#include "analyzer/analysis/collections.h"
#include "analyzer/analysis/values.h"
#include "analyzer/report/wording.h"
#include "analyzer/store/children.h"

enum { SHOWN_CLASSES = 4, SHOWN_SITES = 3, SHOWN_PARTS = 5, SHOWN_IN_LISTS = 10 };

void show_truncation(Page *page) {
  const Summary *summary = &page->analysis->heap->summary;
  if (!summary->truncated) return;
  output_warning(
      page->out,
      "The dump is truncated: it was cut off after %s. This covers what is there, and takes classes and"
      " objects that nothing refers to as GC roots.",
      bytes_text(&page->arena, summary->file_bytes));
}

void show_verdict(Page *page) {
  const char *out_of_memory = out_of_memory_sentence(page->analysis, &page->arena);
  if (out_of_memory) output_note(page->out, "%s", out_of_memory);
  if (suspects_of(page->analysis)->count) return;
  if (page->analysis->heap->summary.truncated) {
    output_note(page->out, "Too much is missing to name a leak. The largest classes may still point to one.");
    return;
  }
  output_note(page->out,
              "Nothing looks like a leak: no part of the program holds an unusual share of this %s heap.",
              bytes_text(&page->arena, page->analysis->heap->summary.bytes));
  if (out_of_memory)
    output_note(page->out,
                "The request that failed may itself have been too large, or for memory outside the heap.");
}

// Where an ordinary object or a short array is the suspect, its parts say more than its class does.
static void show_largest_parts(Page *page, const Suspect *suspect) {
  Heap *heap = page->analysis->heap;
  const Object *point = &suspect->point;
  if (suspect->kind != SUSPECT_OBJECT) return;
  if (2 * heap_retained(heap, point->id) < suspect->retained_bytes) {
    output_note(
        page->out,
        "On its own it retains less, since other objects or local variables also refer to its contents.");
    return;
  }
  Object whole = *point;
  Collection collection;
  if (collection_open(page->analysis, point, &collection)) {
    if (collection.is_map || collection_size(page->analysis, &collection) > SHOWN_PARTS) return;
    Object storage = collection_storage(page->analysis, &collection);
    if (heap_position(heap, storage.id)) whole = storage;
  }
  Children children = heap_children(heap, heap_position(heap, whole.id), SHOWN_PARTS);
  if (children.count)
    output_table(page->out, "parts", "Its largest parts", TABLE_SEQUENCE,
                 "field object detail retained address");
  vec_each (child, &children.largest) {
    Object part = tree_object_at(heap, child->position);
    Slot slot = best_slot(heap, &whole, &part);
    output_row(page->out,
               cell_text(slot.kind == LINK_CLASS ? "(shared)" : via_text(heap, &slot, &page->arena)),
               cell_text(object_title(&part, &page->arena)), cell_text(page_describe(page, &part)),
               cell_bytes(child->retained_bytes), cell_address(part.address));
  }
  children_destroy(&children);
}

// Cutting the chain frees nothing while these remain.
static void show_other_holders(Page *page, const Suspect *suspect) {
  enum { EXAMINED_REFERRERS = 50, NAMED_HOLDERS = 3 };
  Heap *heap = page->analysis->heap;
  const char *names = "";
  ReferrerCursor cursor = heap_referrers(heap, suspect->point.id);
  for (int i = 0, named = 0;
       i < EXAMINED_REFERRERS && named < NAMED_HOLDERS && heap_next_referrer(heap, &cursor); i++) {
    Object holder = heap_object(heap, cursor.object);
    const Owner *owner = owner_through(page->analysis, &holder, &suspect->point);
    if (!owner || owner == suspect->owner || !owner->is_users || strstr(names, owner->label)) continue;
    names =
        arena_printf(&page->arena, "%s%s%s", names, named++ ? "; " : "", owner_phrase(owner, &page->arena));
  }
  if (*names) output_note(page->out, "Also held by %s.", names);
}

void show_suspect_contents(Page *page, const Suspect *suspect) {
  show_sites(page, &suspect->contents, SHOWN_SITES);
  if (suspect->contents.class_count) show_contents(page, &suspect->contents, "Made of", SHOWN_CLASSES);
}

void show_suspect_chain(Page *page, const Suspect *suspect) {
  show_path(page, &suspect->path, "Chain from the GC root", true);
  show_other_holders(page, suspect);
  show_largest_parts(page, suspect);
  if (page->query.values) show_collection(page, &suspect->point, SHOWN_PARTS);
}

void show_summary(Page *page) {
  const Summary *summary = &page->analysis->heap->summary;
  Arena *arena = &page->arena;
  output_note(page->out, "%s in %s, %s, %s. Unreachable, and not counted: %s in %s.",
              bytes_text(arena, summary->bytes), counted(arena, summary->objects, "object", "objects"),
              counted(arena, summary->classes, "class", "classes"),
              counted(arena, summary->roots, "GC root", "GC roots"),
              bytes_text(arena, summary->unreachable_bytes),
              counted(arena, summary->unreachable_objects, "object", "objects"));
  output_note(
      page->out,
      "Sizes assume %d-byte headers, %d-byte references and %d-byte alignment, as the addresses show.",
      (int)summary->header_bytes, (int)summary->reference_bytes, (int)summary->alignment);
  if (summary->snapshots > 1) {
    output_note(page->out, "This is snapshot %d of %d in the file; --snapshot picks another.",
                (int)summary->snapshot, (int)summary->snapshots);
  }
  if (!summary->has_allocation_traces)
    output_note(page->out,
                "The dump has no allocation traces. One from cjvm also says which line made each leak.");
}

static void show_suspect_table(Page *page) {
  const Suspects *suspects = suspects_of(page->analysis);
  output_table(page->out, "suspects", NULL, TABLE_PLAIN,
               "suspect kind class members retained share held_by address");
  for (size_t i = 0; i < suspects->count; i++) {
    const Suspect *suspect = &suspects->items[i];
    output_row(page->out, cell_integer(i + 1), cell_text(suspect_kind_name(suspect->kind)),
               cell_text(suspect->point.class->name), cell_count(suspect->members),
               cell_bytes(suspect->retained_bytes), cell_share(suspect->share),
               cell_text(suspect->owner->label), cell_address(suspect->point.address));
  }
}

// With several suspects, the first screen names them all.
bool view_suspects(Page *page) {
  const Suspects *suspects = suspects_of(page->analysis);
  for (size_t i = 0; i < suspects->count; i++) {
    output_note(page->out, "Suspect %zu: %s.", i + 1, suspect_headline(&suspects->items[i], &page->arena));
    output_note(page->out, "  %s", suspect_explanation(page->analysis, &suspects->items[i], &page->arena));
  }
  show_verdict(page);
  for (size_t i = 0; i < suspects->count; i++) {
    if (suspects->count > 1)
      output_heading(page->out, "== Suspect %zu: %s ==", i + 1, suspects->items[i].owner->label);
    show_suspect_chain(page, &suspects->items[i]);
    show_suspect_contents(page, &suspects->items[i]);
  }
  return true;
}

bool view_findings(Page *page) {
  suspects_of(page->analysis);
  if (page->analysis->heap->database.failed) return false;
  if (page->out->format == FORMAT_JSON) {
    write_findings_json(page);
    return true;
  }
  if (!output_is_for_people(page->out)) {
    show_suspect_table(page);
    return true;
  }
  page->query.limit = page_limit(page, SHOWN_IN_LISTS, 0);
  view_suspects(page);
  output_heading(page->out, "Largest classes");
  view_histogram(page);
  output_heading(page->out, "Largest dominators: the objects that keep most memory alive");
  view_dominators(page);
  output_heading(page->out, "The heap");
  show_summary(page);
  return true;
}
