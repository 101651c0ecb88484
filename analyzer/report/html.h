// The HTML report, and the frame that the server's pages share with it. A page needs no other file and no
// network.
#pragma once

#include "analyzer/report/views.h"

// Starts and ends a document on the page's output. `navigation` is markup.
void html_begin(Page *page, const char *title, const char *navigation);
void html_end(Page *page);
// Draws the DOT text into the document.
bool html_diagram(Page *page, const char *dot);
// A picture of the dominator tree under `top`, which a click zooms into.
void html_treemap(Page *page, Position top);

// The body of the report.
View view_report;

// Writes report.html and each suspect's diagram into the heap's folder.
bool report_write_files(Analysis *analysis, Query query, Error *error);
