#include "analyzer/report/findings.h"

#include "analyzer/analysis/collections.h"
#include "analyzer/analysis/threads.h"
#include "analyzer/analysis/values.h"
#include "analyzer/report/wording.h"

#include <jansson.h>

enum { LISTED_CLASSES = 10 };

static json_t *address_json(uint64_t address) { return json_sprintf("0x%llx", (unsigned long long)address); }

static json_t *summary_json(Page *page) {
  const Summary *summary = &page->analysis->heap->summary;
  json_t *object = json_object();
#define X(name) json_object_set_new(object, #name, json_integer((json_int_t)summary->name));
  SUMMARY_NUMBERS(X)
#undef X
  json_object_set_new(object, "truncated", json_boolean(summary->truncated));
  json_object_set_new(object, "has_allocation_traces", json_boolean(summary->has_allocation_traces));
  const JavaThread *thread = threads_of(page->analysis)->out_of_memory;
  json_object_set_new(object, "out_of_memory_thread", thread ? json_string(thread->name) : json_null());
  return object;
}

static json_t *path_json(Page *page, const Path *path) {
  json_t *steps = json_array();
  for (const Step *step = path->steps; step < path->steps + path->count; step++) {
    json_array_append_new(
        steps, json_pack("{so ss ss? ss? ss? sI sI}", "address", address_json(step->object.address), "class",
                         step->object.class->name, "via", step->via, "name",
                         step->object.mirrored ? step->object.mirrored->name : NULL, "detail",
                         page_describe(page, &step->object), "retained", (json_int_t)step->retained_bytes,
                         "skipped", (json_int_t)step->skipped));
  }
  return steps;
}

static json_t *sites_json(Page *page, const Contents *contents) {
  json_t *sites = json_array();
  for (const Site *site = contents->sites; site < contents->sites + contents->site_count; site++) {
    json_t *stack = json_array();
    for (uint32_t i = 0; i < site->trace.count; i++)
      json_array_append_new(stack, json_string(frame_text(&page->arena, &site->trace.frames[i])));
    json_array_append_new(sites, json_pack("{sf sI sO so}", "share", site->share, "samples",
                                           (json_int_t)site->samples, "site",
                                           json_array_get(stack, site->trace.own_frames[0]), "stack", stack));
  }
  return sites;
}

static json_t *contents_json(const Contents *contents) {
  json_t *classes = json_array();
  for (size_t i = 0; i < MIN(contents->class_count, LISTED_CLASSES); i++) {
    const ClassShare *share = &contents->classes[i];
    json_array_append_new(classes,
                          json_pack("{ss sI sI}", "class", share->class->name, "objects",
                                    (json_int_t)share->objects, "shallow", (json_int_t)share->bytes));
  }
  return classes;
}

// A collection that local variables have split retains, as a suspect, more than its object does.
static json_t *point_json(Page *page, const Suspect *suspect) {
  const Object *point = &suspect->point;
  uint64_t retained_bytes = suspect->kind <= SUSPECT_CHAIN ? suspect->retained_bytes
                                                           : heap_retained(page->analysis->heap, point->id);
  Collection collection;
  json_t *size = collection_open(page->analysis, point, &collection)
                     ? json_integer(collection_size(page->analysis, &collection))
                 : suspect->kind == SUSPECT_CHAIN ? json_integer((json_int_t)suspect->members)
                                                  : json_null();
  return json_pack("{so ss sI so}", "address", address_json(point->address), "class", point->class->name,
                   "retained", (json_int_t)retained_bytes, "size", size);
}

static json_t *suspect_json(Page *page, const Suspect *suspect) {
  Arena *arena = &page->arena;
  return json_pack(
      "{ss sI sf ss ss sI sI so so ss ss? so so so}", "class", suspect->point.class->name, "retained",
      (json_int_t)suspect->retained_bytes, "share", suspect->share, "held_by", suspect->owner->label, "kind",
      suspect_kind_name(suspect->kind), "members", (json_int_t)suspect->members, "native_bytes",
      (json_int_t)suspect->native_bytes, "description",
      json_sprintf("%s. %s", suspect_headline(suspect, arena),
                   suspect_explanation(page->analysis, suspect, arena)),
      "accumulation_point", point_json(page, suspect), "root", suspect->path.root_kind, "only_reachable",
      path_weakness(&suspect->path), "path", path_json(page, &suspect->path), "contents",
      contents_json(&suspect->contents), "allocated_at", sites_json(page, &suspect->contents));
}

void write_findings_json(Page *page) {
  const Suspects *suspects = suspects_of(page->analysis);
  json_t *list = json_array();
  for (size_t i = 0; i < suspects->count; i++)
    json_array_append_new(list, suspect_json(page, &suspects->items[i]));
  json_t *findings = json_pack("{so so}", "summary", summary_json(page), "suspects", list);
  json_dumpf(findings, page->out->file, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(4));
  fputc('\n', page->out->file);
  json_decref(findings);
}
