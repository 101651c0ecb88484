// An analysis as a database of ordinary tables, for tools that cannot load an extension.
#pragma once

#include "analyzer/analysis/analysis.h"

// With `values`, it also gets the text of every string. It never replaces a file.
bool export_database(Analysis *analysis, const char *path, bool values, Error *error);
