// Diagrams, written as DOT and drawn by Graphviz in this process. However many objects are behind one, it has
// a few dozen boxes at most: chains, the insides of collections and small siblings are folded.
#pragma once

#include "analyzer/report/views.h"

// Each appends DOT text.
void diagram_of_suspect(Page *page, const Suspect *suspect, Buffer *dot);
// Draws the page's target: a suspect, an object with its path and what it retains, or the merged paths to a
// class's instances. With a depth in the query, or without a target, it draws the dominator tree from there.
bool diagram_of_target(Page *page, Buffer *dot);

// `format` is svg, png, pdf or dot. Appends the picture.
bool diagram_render(const char *dot, const char *format, Buffer *picture, Error *error);
// Whether Graphviz is at work. It and its libraries crash or exit when memory runs out. For a signal handler.
bool diagram_is_rendering(void);
// Draws the page's target into a file, whose extension is the format.
bool diagram_save_target(Page *page, const char *path);
