#include "tests/e2e/debugger/transcript.h"

int main(void) { return run_all_transcripts(&ON_CJVM); }
