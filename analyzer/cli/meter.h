// A line on the terminal that shows how far an analysis has come, and how long it may still take.
#pragma once

#include "analyzer/analysis/analysis.h"

// analysis_open, with the meter running if standard error is a terminal.
Analysis *open_with_meter(HeapOptions options, Error *error);
