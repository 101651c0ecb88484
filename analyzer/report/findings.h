// The parts of the main report, which the terminal and the HTML page put together in their own ways.
#pragma once

#include "analyzer/report/views.h"

// Says so if the dump was cut off.
void show_truncation(Page *page);
// The thread that ran out of memory, and that nothing looks like a leak if so.
void show_verdict(Page *page);
// Its chain from the GC root, who else holds it, and its largest parts.
void show_suspect_chain(Page *page, const Suspect *suspect);
// Where it was allocated, and what it consists of.
void show_suspect_contents(Page *page, const Suspect *suspect);
// Totals, and how the JVM laid out its objects.
void show_summary(Page *page);
// The main report as JSON.
void write_findings_json(Page *page);
