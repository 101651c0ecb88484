// The interactive prompt: libedit's line editing, with completion and a history that is kept between
// sessions.
#pragma once

#include "debugger/cli/shell.h"

typedef struct Prompt Prompt;

Prompt *prompt_open(Shell *shell);
void prompt_close(Prompt *prompt);
// Returns a line to be freed, or NULL at the end of input. After Ctrl-C it returns NULL too, and leaves the
// interrupt pending.
char *prompt_read(Prompt *prompt, const char *text);
