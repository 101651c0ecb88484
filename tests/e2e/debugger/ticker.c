#include "tests/e2e/debugger/ticker.h"

Ticker start_ticker(const Vm *vm, const char *suspend) {
  static int serial;
  Ticker ticker = {.stop_file = format_text("stop%d", ++serial)};
  const char *agent =
      suspend
          ? format_text("-agentlib:jdwp=transport=dt_socket,server=y,suspend=%s,address=127.0.0.1:0", suspend)
          : "-Dplain";
  ticker.terminal = terminal_run(vm->java, agent, "-cp", FIXTURES, "Ticker", ticker.stop_file);
  if (suspend) {
    terminal_expect(&ticker.terminal, "at address: ");
    size_t start = ticker.terminal.seen;
    terminal_expect(&ticker.terminal, "\n");
    ticker.address = format_text("127.0.0.1:%ld", strtol(ticker.terminal.screen.data + start, NULL, 10));
  }
  if (!suspend || *suspend == 'n') terminal_expect(&ticker.terminal, "ticking");
  return ticker;
}

void assert_runs_on(Ticker *ticker) {
  scratch_write(ticker->stop_file, "", 0);
  terminal_expect(&ticker->terminal, "finished");
  assert_int_equal(terminal_finish(&ticker->terminal), 0);
}
