#include "vm/runtime/hooks.h"

Hooks hooks;
