// The answers to a user's questions, as tables. The command line, the shell, the HTML report and the server
// all show these same views.
#pragma once

#include "analyzer/analysis/growth.h"
#include "analyzer/analysis/target.h"
#include "analyzer/report/output.h"

typedef struct Query {
  const char *target; // An object or classes (see target.h), or SQL. May be NULL.
  GroupKind by;
  size_t limit;   // Of rows in each table. 0 leaves it to the view.
  unsigned depth; // Of a tree. 0 leaves it to the view.
  bool values;    // Show strings' and arrays' contents even where that is not the purpose.
  bool exact;     // Look at every object, where a sample would do.
} Query;

typedef struct Page {
  Analysis *analysis;
  Query query;
  Output *out;
  Arena arena;
  Error *error;
  int (*interrupted)(void *unused); // Asked now and then during SQL. May be NULL.
  Analysis *baseline;               // The earlier dump, for a view that compares.
} Page;

// Returns false with the page's error set.
typedef bool View(Page *page);

View view_histogram, view_dominators, view_instances, view_retained, view_unreachable; // sizes.c
View view_inspect, view_path;                                                          // objects.c
View view_threads, view_loaders, view_off_heap, view_finalizers, view_properties;      // process.c
View view_waste, view_waste_sample;                                                    // waste.c
View view_findings, view_suspects;                                                     // findings.c
View view_growth;                                                                      // growth.c
View view_sql;                                                                         // sql.c

// Has the output stop as soon as the database turns out to be damaged.
void page_begin(Page *page);
// Finishes the output and frees the page's arena. Fails if what was shown came from a damaged database.
bool page_finish(Page *page);

// What the views share.

// The query's limit, or else the one for people or for scripts.
size_t page_limit(const Page *page, size_t for_people, size_t for_scripts);
bool page_target(Page *page, Target *target);
// Also fails if the target is unreachable.
bool page_position(Page *page, Position *position);
Cell page_share(const Page *page, uint64_t bytes);
// The object's preview if the query allows values, and otherwise its detail.
const char *page_describe(Page *page, const Object *object);

// `brief` folds the inner parts of collections into their references.
void show_path(Page *page, const Path *whole, const char *title, bool brief);
void show_contents(Page *page, const Contents *contents, const char *title, size_t limit);
// Shows nothing unless the object is a collection.
void show_collection(Page *page, const Object *object, size_t limit);
void show_sites(Page *page, const Contents *contents, size_t limit);
