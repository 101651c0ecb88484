// A program that runs until it is told to finish, for tests that attach to one.
#pragma once

#include "tests/e2e/debugger/terminal.h"
#include "tests/e2e/debugger/transcript.h"

typedef struct Ticker {
  Terminal terminal;
  const char *address, *stop_file;
} Ticker;

// `suspend` is the agent's option. Without it, the program has no agent at all.
Ticker start_ticker(const Vm *vm, const char *suspend);
// It can only finish if nothing is left suspended, and no breakpoint stops it again.
void assert_runs_on(Ticker *ticker);
