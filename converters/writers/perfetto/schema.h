/* The numbers that we use of Perfetto's schema. Each enum has the fields of one message. */
#ifndef CTRACE_PERFETTO_SCHEMA_H
#define CTRACE_PERFETTO_SCHEMA_H

enum trace_field {
	TRACE_FIELD_PACKET = 1
};

enum packet_field {
	PACKET_CLOCK_SNAPSHOT = 6,
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE_ID = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED_DATA = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_DEFAULTS = 59,
	PACKET_TRACK_DESCRIPTOR = 60
};

enum defaults_field {
	DEFAULTS_TRACK_EVENT = 11, /* which has an EVENT_TRACK_UUID */
	DEFAULTS_CLOCK_ID = 58
};

enum snapshot_field {
	SNAPSHOT_CLOCK = 1
};

enum clock_field {
	CLOCK_FIELD_ID = 1,
	CLOCK_FIELD_TIMESTAMP = 2,
	CLOCK_FIELD_IS_INCREMENTAL = 3
};

enum track_field {
	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PROCESS = 3,
	TRACK_THREAD = 4,
	TRACK_PARENT_UUID = 5,
	TRACK_COUNTER = 8
};

/* ProcessDescriptor and ThreadDescriptor. */
enum owner_field {
	OWNER_PID = 1,
	OWNER_TID = 2,
	OWNER_THREAD_NAME = 5,
	OWNER_PROCESS_NAME = 6,
	OWNER_PROCESS_LABEL = 8
};

enum counter_field {
	COUNTER_FIELD_UNIT = 3
};

enum event_field {
	EVENT_CATEGORY_IID = 3,
	EVENT_ANNOTATION = 4,
	EVENT_TYPE = 9,
	EVENT_NAME_IID = 10,
	EVENT_TRACK_UUID = 11,
	EVENT_NAME = 23,
	EVENT_SOURCE_IID = 34,
	EVENT_COUNTER_VALUE = 44,
	EVENT_FLOW_ID = 47
};

enum annotation_field {
	ANNOTATION_NAME_IID = 1,
	ANNOTATION_BOOL = 2,
	ANNOTATION_INT = 4,
	ANNOTATION_STRING = 6,
	ANNOTATION_NAME = 10
};

enum interned_field {
	INTERNED_CATEGORY = 1,
	INTERNED_EVENT_NAME = 2,
	INTERNED_ANNOTATION_NAME = 3,
	INTERNED_SOURCE = 4
};

/* Of each of those four. Only a source has the last two, and its text is the file. */
enum entry_field {
	ENTRY_IID = 1,
	ENTRY_TEXT = 2,
	ENTRY_FUNCTION = 3,
	ENTRY_LINE = 4
};

/* The rest are values. */

enum event_type {
	TYPE_BEGIN = 1,
	TYPE_END,
	TYPE_INSTANT,
	TYPE_COUNTER
};

enum {
	SEQUENCE_STATE_CLEARED = 1,
	UNIT_UNSPECIFIED = 0,
	UNIT_BYTES = 3,
	TRACE_CLOCK = 6,    /* boot time, Perfetto's default */
	SEQUENCE_CLOCK = 64 /* the first of those that a sequence may define for itself */
};

#endif
