// Showing source lines and frames.
#pragma once

#include "debugger/cli/shell.h"
#include "debugger/target/disassemble.h"

// Shows the lines that the file has in this range, numbered and coloured.
void list_lines(const SourceFile *file, int first, int last);
// "Shop.total (order=...) at Shop.java:21", without the line's end.
void show_call(Shell *shell, Frame frame);
// " at Shop.java:21".
void show_position(Location location);
// "Shop.total at Shop.java:21".
void show_location(Location location);
// "#1  " and the call, on a line.
void show_numbered_frame(Shell *shell, Frame frame);
// The line of the selected frame, around which the next `list` will be. Returns false if it has no source.
bool show_current_line(Shell *shell);
void listing_move(Shell *shell, const char *path, int centre);
// If nothing has been shown yet, moves to the main method.
void listing_default(Shell *shell);
void show_instruction(const Instruction *instruction, bool is_current);
void show_current_instruction(Shell *shell);
