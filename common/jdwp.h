// The Java Debug Wire Protocol's numbers and packet framing, shared by the debugger and the VM's server.
#pragma once

#include "common/buffer.h"

#define JDWP_HANDSHAKE "JDWP-Handshake"

enum { JDWP_HANDSHAKE_BYTES = sizeof JDWP_HANDSHAKE - 1, JDWP_HEADER_BYTES = 11, JDWP_FLAG_REPLY = 0x80 };

// A command is numbered as on the wire: its command set in the high byte. Sets from 128 up are vendors'.
#define JDWP_COMMAND(set, command) ((set) << 8 | (command))

typedef enum JdwpCommand {
  JDWP_VM_VERSION = JDWP_COMMAND(1, 1),
  JDWP_VM_CLASSES_BY_SIGNATURE = JDWP_COMMAND(1, 2),
  JDWP_VM_ALL_CLASSES = JDWP_COMMAND(1, 3),
  JDWP_VM_ALL_THREADS = JDWP_COMMAND(1, 4),
  JDWP_VM_TOP_LEVEL_THREAD_GROUPS = JDWP_COMMAND(1, 5),
  JDWP_VM_DISPOSE = JDWP_COMMAND(1, 6),
  JDWP_VM_ID_SIZES = JDWP_COMMAND(1, 7),
  JDWP_VM_SUSPEND = JDWP_COMMAND(1, 8),
  JDWP_VM_RESUME = JDWP_COMMAND(1, 9),
  JDWP_VM_EXIT = JDWP_COMMAND(1, 10),
  JDWP_VM_CREATE_STRING = JDWP_COMMAND(1, 11),
  JDWP_VM_CAPABILITIES = JDWP_COMMAND(1, 12),
  JDWP_VM_CLASS_PATHS = JDWP_COMMAND(1, 13),
  JDWP_VM_DISPOSE_OBJECTS = JDWP_COMMAND(1, 14),
  JDWP_VM_HOLD_EVENTS = JDWP_COMMAND(1, 15),
  JDWP_VM_RELEASE_EVENTS = JDWP_COMMAND(1, 16),
  JDWP_VM_CAPABILITIES_NEW = JDWP_COMMAND(1, 17),
  JDWP_VM_REDEFINE_CLASSES = JDWP_COMMAND(1, 18),
  JDWP_VM_SET_DEFAULT_STRATUM = JDWP_COMMAND(1, 19),
  JDWP_VM_ALL_CLASSES_WITH_GENERIC = JDWP_COMMAND(1, 20),
  JDWP_VM_INSTANCE_COUNTS = JDWP_COMMAND(1, 21),
  JDWP_VM_ALL_MODULES = JDWP_COMMAND(1, 22),

  JDWP_TYPE_SIGNATURE = JDWP_COMMAND(2, 1),
  JDWP_TYPE_CLASS_LOADER = JDWP_COMMAND(2, 2),
  JDWP_TYPE_MODIFIERS = JDWP_COMMAND(2, 3),
  JDWP_TYPE_FIELDS = JDWP_COMMAND(2, 4),
  JDWP_TYPE_METHODS = JDWP_COMMAND(2, 5),
  JDWP_TYPE_GET_VALUES = JDWP_COMMAND(2, 6),
  JDWP_TYPE_SOURCE_FILE = JDWP_COMMAND(2, 7),
  JDWP_TYPE_NESTED_TYPES = JDWP_COMMAND(2, 8),
  JDWP_TYPE_STATUS = JDWP_COMMAND(2, 9),
  JDWP_TYPE_INTERFACES = JDWP_COMMAND(2, 10),
  JDWP_TYPE_CLASS_OBJECT = JDWP_COMMAND(2, 11),
  JDWP_TYPE_SOURCE_DEBUG_EXTENSION = JDWP_COMMAND(2, 12),
  JDWP_TYPE_SIGNATURE_WITH_GENERIC = JDWP_COMMAND(2, 13),
  JDWP_TYPE_FIELDS_WITH_GENERIC = JDWP_COMMAND(2, 14),
  JDWP_TYPE_METHODS_WITH_GENERIC = JDWP_COMMAND(2, 15),
  JDWP_TYPE_INSTANCES = JDWP_COMMAND(2, 16),
  JDWP_TYPE_CLASS_FILE_VERSION = JDWP_COMMAND(2, 17),
  JDWP_TYPE_CONSTANT_POOL = JDWP_COMMAND(2, 18),
  JDWP_TYPE_MODULE = JDWP_COMMAND(2, 19),

  JDWP_CLASS_SUPERCLASS = JDWP_COMMAND(3, 1),
  JDWP_CLASS_SET_VALUES = JDWP_COMMAND(3, 2),
  JDWP_CLASS_INVOKE_METHOD = JDWP_COMMAND(3, 3),
  JDWP_CLASS_NEW_INSTANCE = JDWP_COMMAND(3, 4),

  JDWP_ARRAY_TYPE_NEW_INSTANCE = JDWP_COMMAND(4, 1),

  JDWP_INTERFACE_INVOKE_METHOD = JDWP_COMMAND(5, 1),

  JDWP_METHOD_LINE_TABLE = JDWP_COMMAND(6, 1),
  JDWP_METHOD_VARIABLE_TABLE = JDWP_COMMAND(6, 2),
  JDWP_METHOD_BYTECODES = JDWP_COMMAND(6, 3),
  JDWP_METHOD_IS_OBSOLETE = JDWP_COMMAND(6, 4),
  JDWP_METHOD_VARIABLE_TABLE_WITH_GENERIC = JDWP_COMMAND(6, 5),

  JDWP_OBJECT_REFERENCE_TYPE = JDWP_COMMAND(9, 1),
  JDWP_OBJECT_GET_VALUES = JDWP_COMMAND(9, 2),
  JDWP_OBJECT_SET_VALUES = JDWP_COMMAND(9, 3),
  JDWP_OBJECT_MONITOR_INFO = JDWP_COMMAND(9, 5),
  JDWP_OBJECT_INVOKE_METHOD = JDWP_COMMAND(9, 6),
  JDWP_OBJECT_DISABLE_COLLECTION = JDWP_COMMAND(9, 7),
  JDWP_OBJECT_ENABLE_COLLECTION = JDWP_COMMAND(9, 8),
  JDWP_OBJECT_IS_COLLECTED = JDWP_COMMAND(9, 9),
  JDWP_OBJECT_REFERRING_OBJECTS = JDWP_COMMAND(9, 10),

  JDWP_STRING_VALUE = JDWP_COMMAND(10, 1),

  JDWP_THREAD_NAME = JDWP_COMMAND(11, 1),
  JDWP_THREAD_SUSPEND = JDWP_COMMAND(11, 2),
  JDWP_THREAD_RESUME = JDWP_COMMAND(11, 3),
  JDWP_THREAD_STATUS = JDWP_COMMAND(11, 4),
  JDWP_THREAD_THREAD_GROUP = JDWP_COMMAND(11, 5),
  JDWP_THREAD_FRAMES = JDWP_COMMAND(11, 6),
  JDWP_THREAD_FRAME_COUNT = JDWP_COMMAND(11, 7),
  JDWP_THREAD_OWNED_MONITORS = JDWP_COMMAND(11, 8),
  JDWP_THREAD_CURRENT_CONTENDED_MONITOR = JDWP_COMMAND(11, 9),
  JDWP_THREAD_STOP = JDWP_COMMAND(11, 10),
  JDWP_THREAD_INTERRUPT = JDWP_COMMAND(11, 11),
  JDWP_THREAD_SUSPEND_COUNT = JDWP_COMMAND(11, 12),
  JDWP_THREAD_OWNED_MONITORS_STACK_DEPTH_INFO = JDWP_COMMAND(11, 13),
  JDWP_THREAD_FORCE_EARLY_RETURN = JDWP_COMMAND(11, 14),
  JDWP_THREAD_IS_VIRTUAL = JDWP_COMMAND(11, 15),

  JDWP_THREAD_GROUP_NAME = JDWP_COMMAND(12, 1),
  JDWP_THREAD_GROUP_PARENT = JDWP_COMMAND(12, 2),
  JDWP_THREAD_GROUP_CHILDREN = JDWP_COMMAND(12, 3),

  JDWP_ARRAY_LENGTH = JDWP_COMMAND(13, 1),
  JDWP_ARRAY_GET_VALUES = JDWP_COMMAND(13, 2),
  JDWP_ARRAY_SET_VALUES = JDWP_COMMAND(13, 3),

  JDWP_CLASS_LOADER_VISIBLE_CLASSES = JDWP_COMMAND(14, 1),

  JDWP_REQUEST_SET = JDWP_COMMAND(15, 1),
  JDWP_REQUEST_CLEAR = JDWP_COMMAND(15, 2),
  JDWP_REQUEST_CLEAR_ALL_BREAKPOINTS = JDWP_COMMAND(15, 3),

  JDWP_FRAME_GET_VALUES = JDWP_COMMAND(16, 1),
  JDWP_FRAME_SET_VALUES = JDWP_COMMAND(16, 2),
  JDWP_FRAME_THIS_OBJECT = JDWP_COMMAND(16, 3),
  JDWP_FRAME_POP_FRAMES = JDWP_COMMAND(16, 4),

  JDWP_CLASS_OBJECT_REFLECTED_TYPE = JDWP_COMMAND(17, 1),

  JDWP_MODULE_NAME = JDWP_COMMAND(18, 1),
  JDWP_MODULE_CLASS_LOADER = JDWP_COMMAND(18, 2),

  JDWP_EVENT_COMPOSITE = JDWP_COMMAND(64, 100),
} JdwpCommand;

// clang-format off
#define JDWP_ERRORS(X) \
  X(NONE, 0, "no error") \
  X(INVALID_THREAD, 10, "no such thread") \
  X(INVALID_THREAD_GROUP, 11, "no such thread group") \
  X(INVALID_PRIORITY, 12, "invalid priority") \
  X(THREAD_NOT_SUSPENDED, 13, "the thread is not suspended") \
  X(THREAD_SUSPENDED, 14, "the thread is already suspended") \
  X(THREAD_NOT_ALIVE, 15, "the thread is not alive") \
  X(INVALID_OBJECT, 20, "the object has been collected") \
  X(INVALID_CLASS, 21, "no such class") \
  X(CLASS_NOT_PREPARED, 22, "the class is not prepared yet") \
  X(INVALID_METHODID, 23, "no such method") \
  X(INVALID_LOCATION, 24, "no such location") \
  X(INVALID_FIELDID, 25, "no such field") \
  X(INVALID_FRAMEID, 30, "no such frame") \
  X(NO_MORE_FRAMES, 31, "no more frames") \
  X(OPAQUE_FRAME, 32, "the frame is native or opaque") \
  X(NOT_CURRENT_FRAME, 33, "not the innermost frame") \
  X(TYPE_MISMATCH, 34, "the types do not match") \
  X(INVALID_SLOT, 35, "no such local variable") \
  X(DUPLICATE, 40, "already set") \
  X(NOT_FOUND, 41, "not found") \
  X(INVALID_MODULE, 42, "no such module") \
  X(INVALID_MONITOR, 50, "no such monitor") \
  X(NOT_MONITOR_OWNER, 51, "the thread does not own the monitor") \
  X(INTERRUPT, 52, "interrupted") \
  X(INVALID_CLASS_FORMAT, 60, "malformed class file") \
  X(CIRCULAR_CLASS_DEFINITION, 61, "the class is its own ancestor") \
  X(FAILS_VERIFICATION, 62, "the class fails verification") \
  X(ADD_METHOD_NOT_IMPLEMENTED, 63, "methods cannot be added") \
  X(SCHEMA_CHANGE_NOT_IMPLEMENTED, 64, "fields cannot be changed") \
  X(INVALID_TYPESTATE, 65, "the thread is in an inconsistent state") \
  X(HIERARCHY_CHANGE_NOT_IMPLEMENTED, 66, "supertypes cannot be changed") \
  X(DELETE_METHOD_NOT_IMPLEMENTED, 67, "methods cannot be removed") \
  X(UNSUPPORTED_VERSION, 68, "unsupported class file version") \
  X(NAMES_DONT_MATCH, 69, "the class file defines another class") \
  X(CLASS_MODIFIERS_CHANGE_NOT_IMPLEMENTED, 70, "class modifiers cannot be changed") \
  X(METHOD_MODIFIERS_CHANGE_NOT_IMPLEMENTED, 71, "method modifiers cannot be changed") \
  X(CLASS_ATTRIBUTE_CHANGE_NOT_IMPLEMENTED, 72, "class attributes cannot be changed") \
  X(NOT_IMPLEMENTED, 99, "this VM cannot do that") \
  X(NULL_POINTER, 100, "null pointer") \
  X(ABSENT_INFORMATION, 101, "the class has no debugging information") \
  X(INVALID_EVENT_TYPE, 102, "no such kind of event") \
  X(ILLEGAL_ARGUMENT, 103, "illegal argument") \
  X(OUT_OF_MEMORY, 110, "the VM is out of memory") \
  X(ACCESS_DENIED, 111, "access denied") \
  X(VM_DEAD, 112, "the VM has ended") \
  X(INTERNAL, 113, "internal error in the VM") \
  X(UNATTACHED_THREAD, 115, "the thread is not attached") \
  X(INVALID_TAG, 500, "invalid type tag") \
  X(ALREADY_INVOKING, 502, "the thread is still inside an earlier call") \
  X(INVALID_INDEX, 503, "index out of bounds") \
  X(INVALID_LENGTH, 504, "invalid length") \
  X(INVALID_STRING, 506, "not a string") \
  X(INVALID_CLASS_LOADER, 507, "not a class loader") \
  X(INVALID_ARRAY, 508, "not an array") \
  X(TRANSPORT_LOAD, 509, "the transport cannot be loaded") \
  X(TRANSPORT_INIT, 510, "the transport cannot start") \
  X(NATIVE_METHOD, 511, "the method is native") \
  X(INVALID_COUNT, 512, "invalid count")
// clang-format on

typedef enum JdwpError {
#define X(name, code, text) JDWP_ERROR_##name = code,
  JDWP_ERRORS(X)
#undef X
} JdwpError;

typedef enum JdwpEventKind {
  JDWP_EVENT_SINGLE_STEP = 1,
  JDWP_EVENT_BREAKPOINT = 2,
  JDWP_EVENT_FRAME_POP = 3,
  JDWP_EVENT_EXCEPTION = 4,
  JDWP_EVENT_USER_DEFINED = 5,
  JDWP_EVENT_THREAD_START = 6,
  JDWP_EVENT_THREAD_DEATH = 7,
  JDWP_EVENT_CLASS_PREPARE = 8,
  JDWP_EVENT_CLASS_UNLOAD = 9,
  JDWP_EVENT_CLASS_LOAD = 10,
  JDWP_EVENT_FIELD_ACCESS = 20,
  JDWP_EVENT_FIELD_MODIFICATION = 21,
  JDWP_EVENT_EXCEPTION_CATCH = 30,
  JDWP_EVENT_METHOD_ENTRY = 40,
  JDWP_EVENT_METHOD_EXIT = 41,
  JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE = 42,
  JDWP_EVENT_MONITOR_CONTENDED_ENTER = 43,
  JDWP_EVENT_MONITOR_CONTENDED_ENTERED = 44,
  JDWP_EVENT_MONITOR_WAIT = 45,
  JDWP_EVENT_MONITOR_WAITED = 46,
  JDWP_EVENT_VM_START = 90,
  JDWP_EVENT_VM_DEATH = 99,
} JdwpEventKind;

// Filters on an event request, which apply in the order given.
typedef enum JdwpModifier {
  JDWP_MODIFIER_COUNT = 1,
  JDWP_MODIFIER_CONDITIONAL = 2,
  JDWP_MODIFIER_THREAD_ONLY = 3,
  JDWP_MODIFIER_CLASS_ONLY = 4,
  JDWP_MODIFIER_CLASS_MATCH = 5,
  JDWP_MODIFIER_CLASS_EXCLUDE = 6,
  JDWP_MODIFIER_LOCATION_ONLY = 7,
  JDWP_MODIFIER_EXCEPTION_ONLY = 8,
  JDWP_MODIFIER_FIELD_ONLY = 9,
  JDWP_MODIFIER_STEP = 10,
  JDWP_MODIFIER_INSTANCE_ONLY = 11,
  JDWP_MODIFIER_SOURCE_NAME_MATCH = 12,
  JDWP_MODIFIER_PLATFORM_THREADS_ONLY = 13,
} JdwpModifier;

typedef enum JdwpSuspendPolicy {
  JDWP_SUSPEND_NONE = 0,
  JDWP_SUSPEND_EVENT_THREAD = 1,
  JDWP_SUSPEND_ALL = 2,
} JdwpSuspendPolicy;

typedef enum JdwpStepSize {
  JDWP_STEP_MIN = 0,
  JDWP_STEP_LINE = 1,
} JdwpStepSize;

typedef enum JdwpStepDepth {
  JDWP_STEP_INTO = 0,
  JDWP_STEP_OVER = 1,
  JDWP_STEP_OUT = 2,
} JdwpStepDepth;

// The kind of a value. Primitives, arrays and plain objects use the first letter of their descriptor.
typedef enum JdwpTag {
  JDWP_TAG_ARRAY = '[',
  JDWP_TAG_BYTE = 'B',
  JDWP_TAG_CHAR = 'C',
  JDWP_TAG_OBJECT = 'L',
  JDWP_TAG_FLOAT = 'F',
  JDWP_TAG_DOUBLE = 'D',
  JDWP_TAG_INT = 'I',
  JDWP_TAG_LONG = 'J',
  JDWP_TAG_SHORT = 'S',
  JDWP_TAG_VOID = 'V',
  JDWP_TAG_BOOLEAN = 'Z',
  JDWP_TAG_STRING = 's',
  JDWP_TAG_THREAD = 't',
  JDWP_TAG_THREAD_GROUP = 'g',
  JDWP_TAG_CLASS_LOADER = 'l',
  JDWP_TAG_CLASS_OBJECT = 'c',
} JdwpTag;

typedef enum JdwpTypeTag {
  JDWP_TYPE_TAG_CLASS = 1,
  JDWP_TYPE_TAG_INTERFACE = 2,
  JDWP_TYPE_TAG_ARRAY = 3,
} JdwpTypeTag;

// Bits.
typedef enum JdwpClassStatus {
  JDWP_CLASS_STATUS_VERIFIED = 1,
  JDWP_CLASS_STATUS_PREPARED = 2,
  JDWP_CLASS_STATUS_INITIALIZED = 4,
  JDWP_CLASS_STATUS_ERROR = 8,
} JdwpClassStatus;

typedef enum JdwpThreadStatus {
  JDWP_THREAD_STATUS_ZOMBIE = 0,
  JDWP_THREAD_STATUS_RUNNING = 1,
  JDWP_THREAD_STATUS_SLEEPING = 2,
  JDWP_THREAD_STATUS_MONITOR = 3,
  JDWP_THREAD_STATUS_WAIT = 4,
} JdwpThreadStatus;

enum { JDWP_SUSPEND_STATUS_SUSPENDED = 1 };
enum { JDWP_INVOKE_SINGLE_THREADED = 1, JDWP_INVOKE_NONVIRTUAL = 2 };

// Set in a member's modifiers, beside its access flags, if it is synthetic.
#define JDWP_SYNTHETIC_BITS 0xf0000000U

// Positions in the reply to CapabilitiesNew. The first seven are also the reply to Capabilities.
typedef enum JdwpCapability {
  JDWP_CAN_WATCH_FIELD_MODIFICATION,
  JDWP_CAN_WATCH_FIELD_ACCESS,
  JDWP_CAN_GET_BYTECODES,
  JDWP_CAN_GET_SYNTHETIC_ATTRIBUTE,
  JDWP_CAN_GET_OWNED_MONITOR_INFO,
  JDWP_CAN_GET_CURRENT_CONTENDED_MONITOR,
  JDWP_CAN_GET_MONITOR_INFO,
  JDWP_CAN_REDEFINE_CLASSES,
  JDWP_CAN_ADD_METHOD,
  JDWP_CAN_UNRESTRICTEDLY_REDEFINE_CLASSES,
  JDWP_CAN_POP_FRAMES,
  JDWP_CAN_USE_INSTANCE_FILTERS,
  JDWP_CAN_GET_SOURCE_DEBUG_EXTENSION,
  JDWP_CAN_REQUEST_VM_DEATH_EVENT,
  JDWP_CAN_SET_DEFAULT_STRATUM,
  JDWP_CAN_GET_INSTANCE_INFO,
  JDWP_CAN_REQUEST_MONITOR_EVENTS,
  JDWP_CAN_GET_MONITOR_FRAME_INFO,
  JDWP_CAN_USE_SOURCE_NAME_FILTERS,
  JDWP_CAN_GET_CONSTANT_POOL,
  JDWP_CAN_FORCE_EARLY_RETURN,
} JdwpCapability;

enum { JDWP_OLD_CAPABILITY_COUNT = 7, JDWP_CAPABILITY_COUNT = 32 };

typedef struct JdwpHeader {
  uint32_t length_bytes; // Includes the header. Unchecked.
  uint32_t id;
  bool is_reply;
  uint16_t code; // A JdwpError in a reply, else a JdwpCommand.
} JdwpHeader;

// Decodes JDWP_HEADER_BYTES bytes.
JdwpHeader jdwp_read_header(const void *bytes);
// Appends a header, and returns the offset to pass to jdwp_end_packet once the body has been appended.
size_t jdwp_begin_packet(Buffer *out, uint32_t id, bool is_reply, uint16_t code);
void jdwp_end_packet(Buffer *out, size_t start);

// Appends a length and standard UTF-8.
void jdwp_put_string(Buffer *out, const char *text);
// Lends the bytes of a string, which has no terminator. After an overrun the string is empty.
const char *jdwp_take_string(Cursor *cursor, size_t *length);

// The size of a primitive value on the wire; 0 for void, and -1 for references and unknown tags.
int jdwp_primitive_bytes(uint8_t tag);
bool jdwp_tag_is_reference(uint8_t tag);
// Says in a few words what went wrong.
const char *jdwp_error_text(unsigned code);
