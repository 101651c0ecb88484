// Making a class archive (classes/archive.h), in two runs. The first lists what a program used, in the order
// of first use: a line for each class of the boot loader, and "#method CLASS NAME DESCRIPTOR" for each of
// their methods that ran. HotSpot's class lists have the same form, without the methods.
#pragma once

#include "common/error.h"
#include "vm/runtime/types.h"

// -XX:DumpLoadedClassList, with the world stopped.
void sharing_write_list(void);
// -Xshare:dump, instead of classes_init. The VM cannot go on afterwards. The boot layer comes from a child
// process, in which `start_modules` boots the VM that far.
bool sharing_dump(Thread *t, bool (*start_modules)(Thread *t), Error *error);
