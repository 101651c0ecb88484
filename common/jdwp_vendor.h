// cjvm's extensions to JDWP, shared by the debugger and the VM's server. A client may use them when the reply
// to Version names the VM "cjvm". Layouts use the protocol's own types; `[...]` is an int count and then that
// many repetitions.
#pragma once

#include "common/jdwp.h"

// The attach-socket operation that turns its connection into a JDWP one: after the status line "0\n", the
// debugger sends the handshake.
#define JDWP_ATTACH_OPERATION "jdwp"

// A stack trace on the wire is [string class name (java.util.Map$Entry), string method name,
// string source file ("" if unknown), int line (negative if unknown)], newest frame first.
typedef enum JdwpVendorCommand {
  // string path, [objectID] -> [long address in the dump, 0 if it is not there].
  // Writes an HPROF file that must not exist yet. Identifiers are not roots in it. If writing fails the error
  // is ACCESS_DENIED, and the reply's body is a string that says why.
  JDWP_HEAP_DUMP = JDWP_COMMAND(128, 1),
  // objectID -> long mean bytes between samples (0: every object, -1: sampling is off), trace (empty unless
  // the object was sampled).
  JDWP_HEAP_ALLOCATION_TRACE = JDWP_COMMAND(128, 2),
  // long mean bytes between samples from now on, below 2 GiB (0: every object, -1: as it is, or the default
  // if off).
  JDWP_HEAP_MARK = JDWP_COMMAND(128, 3),
  // -> [long bytes, long objects, string class name, trace]: estimates of what was allocated since the mark
  // and survives a full collection, in no order. NOT_FOUND without a mark.
  JDWP_HEAP_GROWTH = JDWP_COMMAND(128, 4),

  // long most bytes of history (0 for the default). DUPLICATE while recording.
  JDWP_RECORD_START = JDWP_COMMAND(129, 1),
  // Returns to the present and drops the history. Frame identifiers go stale.
  JDWP_RECORD_STOP = JDWP_COMMAND(129, 2),
  // boolean backwards. NOT_FOUND unless recording.
  // While the direction is backwards or the program is in its past, VirtualMachine.Resume travels through the
  // history instead of running anything, and ends with one SUSPEND_ALL event: a requested breakpoint, step,
  // method entry or exit, exception, field or element modification, or else HISTORY_END. Backwards, a line
  // step ends where a line began, and a step out ends before the caller's invoke instruction. A modification
  // is reported, in both directions, as it is live: before the write, with the value to be written.
  // The past is read-only: commands that would write or run code fail with ACCESS_DENIED.
  JDWP_RECORD_SET_DIRECTION = JDWP_COMMAND(129, 3),
  // -> boolean recording, boolean in the past, long bytes of history, long most bytes, boolean whether the
  // oldest history has been dropped.
  JDWP_RECORD_STATUS = JDWP_COMMAND(129, 4),
} JdwpVendorCommand;

// Each event starts, as usual, with its kind, request and thread.
typedef enum JdwpVendorEventKind {
  // location, tagged array, int index, and for a modification the value to be written. They need an
  // ELEMENT_ONLY modifier.
  JDWP_EVENT_ELEMENT_ACCESS = 128,
  JDWP_EVENT_ELEMENT_MODIFICATION = 129,
  // Stands in for an event whose request has a COLLECT modifier: location, [collected value].
  // A collected value is a value, except that a string is its tag and then its text, and that the tag
  // JDWP_TAG_FAILED is followed by a string that says why there is no value.
  JDWP_EVENT_COLLECTED = 130,
  // Never requested, so its request is 0: location, byte JdwpHistoryEnd.
  JDWP_EVENT_HISTORY_END = 131,
  // System.arraycopy, Unsafe or JNI has changed an element, and the thread is at its next instruction. Stands
  // in for ELEMENT_MODIFICATION: location, tagged array, int index, the old value.
  JDWP_EVENT_ELEMENT_MODIFIED = 132,
} JdwpVendorEventKind;

enum { JDWP_TAG_FAILED = '!' };

typedef enum JdwpHistoryEnd {
  JDWP_HISTORY_START,   // Where recording began.
  JDWP_HISTORY_DROPPED, // The oldest moment that is still held.
  JDWP_HISTORY_PRESENT, // Resuming forwards from here runs the program again.
} JdwpHistoryEnd;

// A malformed program makes EventRequest.Set fail with ILLEGAL_ARGUMENT.
typedef enum JdwpVendorModifier {
  // program. Passes the event if the result is not zero, or if the program fails: the debugger then
  // evaluates the condition itself to say why.
  JDWP_MODIFIER_CONDITION = 128,
  // [program]. Passes every event, and sends it as JDWP_EVENT_COLLECTED with the programs' results.
  JDWP_MODIFIER_COLLECT = 129,
  // arrayID, int index.
  JDWP_MODIFIER_ELEMENT_ONLY = 130,
} JdwpVendorModifier;

// A program is [byte JdwpOperation, its operands]. It runs on a stack, in the top frame of the event's
// thread, and leaves one value. As in the JVM, boolean, byte, char and short compute as int, and the two
// operands of a binary operation have one type. It fails where Java would throw, and where a type is not as
// stated.
enum { JDWP_PROGRAM_MAX_OPERATIONS = 4096, JDWP_PROGRAM_MAX_DEPTH = 64 };

typedef enum JdwpOperation {
  JDWP_OP_CONSTANT,      // value: a primitive, an object or null.
  JDWP_OP_STRING,        // string: an interned String.
  JDWP_OP_LOCAL,         // int slot, byte tag. `this` is slot 0.
  JDWP_OP_GET_STATIC,    // referenceTypeID, fieldID.
  JDWP_OP_GET_FIELD,     // referenceTypeID, fieldID. Pops the object, which must be of that type.
  JDWP_OP_LENGTH,        // Pops an array.
  JDWP_OP_ELEMENT,       // Pops an int, then an array.
  JDWP_OP_INSTANCE_OF,   // referenceTypeID.
  JDWP_OP_CHECK_CAST,    // referenceTypeID.
  JDWP_OP_CONVERT,       // byte tag: a cast between primitives; to 'Z' it only marks an int as a boolean.
  JDWP_OP_UNBOX,         // byte tag: of the primitive that the box must hold.
  JDWP_OP_BOX,           // byte tag: as Integer.valueOf and its kin.
  JDWP_OP_STRING_EQUALS, // Pops two references: String.equals, with the deeper as the receiver.
  // referenceTypeID, methodID. Pops the arguments and any receiver, which selects the method. No events are
  // reported from inside the call. It fails in the recorded past.
  JDWP_OP_INVOKE,

  JDWP_OP_NEGATE,
  JDWP_OP_NOT, // Of a boolean.
  JDWP_OP_ADD,
  JDWP_OP_SUBTRACT,
  JDWP_OP_MULTIPLY,
  JDWP_OP_DIVIDE,
  JDWP_OP_REMAINDER,
  JDWP_OP_AND,
  JDWP_OP_OR,
  JDWP_OP_XOR,
  JDWP_OP_SHIFT_LEFT, // The distance of a shift may be an int or a long.
  JDWP_OP_SHIFT_RIGHT,
  JDWP_OP_SHIFT_RIGHT_UNSIGNED,
  JDWP_OP_EQUAL, // These two also compare references.
  JDWP_OP_NOT_EQUAL,
  JDWP_OP_LESS,
  JDWP_OP_LESS_OR_EQUAL,
  JDWP_OP_GREATER,
  JDWP_OP_GREATER_OR_EQUAL,

  // int: the index of a later operation, or their count to end. The last two pop their boolean.
  JDWP_OP_JUMP,
  JDWP_OP_JUMP_IF_FALSE,
  JDWP_OP_JUMP_IF_TRUE,
} JdwpOperation;
