// Calls from C to Java. Stubs come by the page, and all have the same code: each reads its Upcall from the
// same place in the page after, so that no memory is both writable and executable.
#include "vm/classes/polymorphic.h"
#include "vm/heap/cells.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/foreign/signature.h"
#include "vm/jdk/jni/interface.h"
#include "vm/jdk/library.h"
#include "vm/os/memory.h"
#include "vm/runtime/call.h"

#include <sys/mman.h>

typedef struct Upcall {
  ForeignSignature *signature;
  Handle target; // A MethodHandle, in a global reference.
} Upcall;

typedef struct StubData {
  Upcall *upcall;
  void (*entry)(void);
} StubData;

enum { STUB_PAGE_BYTES = 4096 };

// clang-format off
static const uint8_t stub_code[sizeof(StubData)] = {
  0x4c, 0x8b, 0x15, 0xf9, 0x0f, 0, 0, // mov r10, [stub + 4096]
  0xff, 0x25, 0xfb, 0x0f, 0, 0,       // jmp [stub + 4096 + 8]
};
// clang-format on

static Mutex stubs_lock;
static VEC(uint8_t *) free_stubs;

static StubData *stub_data(uint8_t *stub) { return (StubData *)(stub + STUB_PAGE_BYTES); }

static bool add_stub_page(void) {
  uint8_t *page = memory_reserve(2 * (size_t)STUB_PAGE_BYTES);
  if (!page) return false;
  for (size_t at = 0; at < STUB_PAGE_BYTES; at += sizeof stub_code)
    memcpy(page + at, stub_code, sizeof stub_code);
  if (mprotect(page, STUB_PAGE_BYTES, PROT_READ | PROT_EXEC) != 0) {
    memory_release(page, 2 * (size_t)STUB_PAGE_BYTES);
    return false;
  }
  for (size_t at = 0; at < STUB_PAGE_BYTES; at += sizeof stub_code) vec_push(&free_stubs, page + at);
  return true;
}

// Returns 0 without memory.
static Value make_upcall(Thread *t UNUSED, Value *args) {
  LOCK_SCOPE(&stubs_lock);
  if (!free_stubs.count && !add_stub_page()) return NO_VALUE;
  Object *target = args[0].ref, *registers = args[2].ref;
  Upcall *upcall = xmalloc(sizeof *upcall);
  upcall->signature =
      foreign_signature_new(GET_REF(target, type), GET_REF(registers, argRegs), GET_REF(registers, retRegs));
  upcall->target = cell_new_global(target);
  uint8_t *stub = vec_pop(&free_stubs);
  *stub_data(stub) = (StubData){upcall, foreign_upcall_entry};
  return long_value((intptr_t)stub);
}

static Value free_upcall(Thread *t UNUSED, Value *args) {
  LOCK_SCOPE(&stubs_lock);
  uint8_t *stub = (uint8_t *)args[0].j;
  Upcall *upcall = stub_data(stub)->upcall;
  *stub_data(stub) = (StubData){0};
  cell_free(upcall->target);
  free(upcall->signature);
  free(upcall);
  vec_push(&free_stubs, stub);
  return int_value(true);
}

static pthread_key_t detach_at_exit;

static void detach(void *thread UNUSED) { java_vm->DetachCurrentThread(&java_vm); }
static void create_key(void) { pthread_key_create(&detach_at_exit, detach); }

// A thread that C code made joins the VM as a daemon until it ends.
static JNIEnv *attached_env(void) {
  if (LIKELY(current_thread)) return env_of_thread(current_thread);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_key);
  void *env;
  if (java_vm->AttachCurrentThreadAsDaemon(&java_vm, &env, NULL) != JNI_OK)
    fatal("cannot attach a thread for an upcall");
  pthread_setspecific(detach_at_exit, env);
  return env;
}

void foreign_upcall(const Upcall *upcall, uint64_t *words) {
  ENTER_VM(attached_env());
  const ForeignSignature *signature = upcall->signature;
  uint64_t return_buffer[4] = {0};
  words[WORD_RETURN_BUFFER] = (uintptr_t)return_buffer;
  Value slots[MAX_ARGUMENT_SLOTS], *slot = slots;
  *slot++ = ref_value(*upcall->target);
  for (const Move *move = signature->arguments; move < signature->arguments + signature->argument_count;
       move++) {
    *slot = value_from_native(move->type, words[move->word]);
    slot += type_slots(move->type);
  }
  // The target may free its own stub, and the signature with it.
  ForeignSignature returning = *signature;
  Value result = method_run(t, method_handle_entry(*upcall->target), slots);
  if (t->exception) fatal("an upcall threw %s", class_java_name(object_class(t->exception))->text);

  // A function that returns a structure through its caller's memory also returns that address.
  words[WORD_RAX] = words[WORD_RDI];
  for (uint32_t i = 0; i < returning.result_count; i++)
    words[returning.results[i].word] = returning.result_count == 1
                                           ? foreign_bits(returning.return_type, result)
                                           : return_buffer[foreign_result_word(&returning, i)];
}

BUILTINS(linker, "jdk/internal/foreign/abi/UpcallLinker", {"registerNatives", NULL, builtin_nothing},
         {"makeUpcallStub", NULL, make_upcall});
BUILTINS(stubs, "jdk/internal/foreign/abi/UpcallStubs", {"registerNatives", NULL, builtin_nothing},
         {"freeUpcallStub0", NULL, free_upcall});
