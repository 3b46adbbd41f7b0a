/*
 * The layout of a file trace, for the recorder that writes it and the readers.
 * common/format/metadata.tsdl says the same in CTF's language; docs/trace-format.md explains it.
 *
 *   DIR/RECORDING/metadata   CTF 1.8 text
 *   DIR/RECORDING/.status    struct trace_status, then a struct trace_note for each note
 *   DIR/RECORDING/stream-N   packets of records, from one thread after another of one process
 *
 * Numbers are little-endian and unaligned; strings end with a zero byte.
 */
#ifndef CTRACE_TRACE_FORMAT_H
#define CTRACE_TRACE_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#define TRACE_FORMAT_VERSION 2
#define TRACE_METADATA_FILE "metadata"
#define TRACE_STATUS_FILE ".status"
#define TRACE_STREAM_PREFIX "stream-"
/*
 * Empty marker files: a module's functions are listed in a stream; a process began the recording.
 */
#define TRACE_LISTED_PREFIX ".listed-"
#define TRACE_BEGUN_PREFIX ".begun-by-"
/* In a snapshot of a running program: the ticks until which all threads' records were copied. */
#define TRACE_COPIED_FILE ".copied-until"
/* An empty marker file in an LTTng trace. With the disk full, no event could report that. */
#define TRACE_DISK_FULL_FILE ".disk-full"

/* Every released format stays readable. */
#define TRACE_FORMAT_IS_KNOWN(version) ((version) >= 1 && (version) <= TRACE_FORMAT_VERSION)

/* The metadata's `env` block has these two lines, the second followed by the version. */
#define TRACE_METADATA_TRACER "tracer_name = \"ctrace\";"
#define TRACE_METADATA_VERSION "ctrace_format = "

#define TRACE_PACKED __attribute__((packed, may_alias))

/* Limits that the recorder stays within. Readers treat anything larger as damage. */
enum {
	TRACE_MAX_PACKET_BYTES = 4 << 20,
	TRACE_MAX_STRING_BYTES = 1 << 16, /* with the zero; the plugin cuts longer names */
	TRACE_MAX_DEPTH = 1 << 24,
	TRACE_MAX_SITES = 1 << 24, /* in one stream; as many functions */
};

/* Packets */

#define TRACE_PACKET_MAGIC 0xc1fc1fc1U

enum trace_packet_state {
	PACKET_OPEN,      /* being written, or its writer died: no checksum. Only unused, empty
			     packets may follow. */
	PACKET_CONTINUED, /* another packet follows */
	PACKET_LAST,      /* the stream ends here */
	PACKET_STOPPED,   /* the thread ran on unrecorded; the status file says why */
};

struct trace_packet {
	uint32_t magic;
	uint32_t packet_bits;  /* with this header and the padding */
	uint32_t content_bits; /* with this header; grows with each record */
	uint32_t calls;        /* that begin here, so that they can be counted without decoding */
	uint32_t state;
	uint32_t stream;   /* the N of stream-N */
	uint32_t sequence; /* counts from 0; means nothing in an empty packet */
	uint64_t begin_ticks;
	uint64_t checksum; /* trace_packet_checksum(), unless the packet is open */
} TRACE_PACKED;

/* Fletcher's two sums, over 64-bit words so that they keep up with the probes. */
static inline uint64_t trace_packet_checksum(const struct trace_packet *packet)
{
	typedef uint64_t word __attribute__((aligned(1), may_alias));
	const uint8_t *at = (const uint8_t *)(packet + 1);
	const uint8_t *end = (const uint8_t *)packet + packet->content_bits / 8;
	uint64_t sum = packet->begin_ticks + packet->content_bits;
	uint64_t sum_of_sums = 0;

#pragma GCC unroll 4
	for (; end - at >= 8; at += 8) {
		sum += *(const word *)at;
		sum_of_sums += sum;
	}
	for (; at < end; at++) {
		sum += *at;
		sum_of_sums += sum;
	}
	return sum ^ (sum_of_sums << 29 | sum_of_sums >> 35);
}

/*
 * Records
 *
 * The low two bits of the first byte choose the header:
 *
 *   FORM_LONG    u8 type << 2, u64 ticks
 *   FORM_ENTRY   u16 ticks << 2 | 1              the type is RECORD_ENTRY
 *   FORM_EXIT    u16 ticks << 2 | 2              the type is RECORD_EXIT
 *   FORM_SHORT   u16 ticks << 2 | 3, u8 type
 *
 * A short time is the clock's low 14 bits. It is less than 2^14 ticks after the record before it,
 * or after begin_ticks for a packet's first. Time never goes back.
 */
enum trace_form {
	FORM_LONG,
	FORM_ENTRY,
	FORM_EXIT,
	FORM_SHORT,
};

enum {
	TRACE_FORM_BITS = 2,
	TRACE_SHORT_TIME_SPAN = 1 << 14,
};

/*
 * Calls nest perfectly: the recorder has already resolved jumps, tail calls and stack switches.
 * Sites and functions count from 0 in each stream, in the order of their definitions, which
 * precede their use. One function or site may be defined again under a new number.
 */
enum trace_record_type {
	RECORD_ENTRY = 1,      /* u16 site: a call begins */
	RECORD_EXIT = 2,       /* the innermost call returns */
	RECORD_WIDE_ENTRY = 4, /* u32 site: the same as an entry */
	RECORD_REENTRY,        /* u32 site: the innermost call tail-calls a function that is already
				  in its tail chain. The call and its arc count, but nothing opens;
				  exits follow for the calls above that function's. */
	RECORD_RESUME,         /* u32 site: opens a call that is under way and does not count again.
				  It began before a fork, a fiber switch or the recording. */
	RECORD_INFERRED_EXIT,  /* the innermost call was left unseen, no later than now */
	RECORD_SUSPEND,        /* the innermost call's fiber is switched out */
	RECORD_CAPTION,    /* u16 size, bytes: the values for the entry or reentry just before */
	RECORD_FUNCTION,   /* struct trace_function */
	RECORD_SITE,       /* struct trace_site */
	RECORD_PROCESS,    /* struct trace_process: a stream's first record */
	RECORD_THREAD,     /* u32 tid, string name: what follows is this thread's */
	RECORD_THREAD_END, /* ends the open calls. Destructors may still make calls. */
	RECORD_PAUSE,      /* u64 ticks: the recorder's own work since the record before */
	RECORD_MODE, /* struct trace_mode: follows RECORD_PROCESS, unless all is as by default */
	RECORD_ALLOCATE, /* struct trace_block: in the innermost call, if there is one */
	RECORD_FREE,     /* struct trace_block: any thread of the process may have allocated it */
	RECORD_INSTRUCTIONS, /* u32 count: the innermost call has executed so many more */
	RECORD_COST,         /* struct trace_cost: replaces the process's, for this thread */
	/* The rest are new in format 2. */
	RECORD_EXTENSION,    /* struct trace_extension, then its bytes */
	RECORD_COUNTING,     /* struct trace_counting: the thread begins or ends counting calls */
	RECORD_COUNTER,      /* struct trace_counter: defines a counter */
	RECORD_COUNT,        /* struct trace_count: a counter's present value */
	RECORD_COUNTED_CALL, /* u32 site: opens the rest of a call that a counter has counted */
	RECORD_SAMPLE,       /* struct trace_sample */
	RECORD_WORK,         /* u16 units: the work of counting calls since the record before */
	RECORD_WIDE_WORK,    /* u64 units: the same */
	RECORD_SHORT_PAUSE,  /* u16 ticks: as RECORD_PAUSE */
	RECORD_TIMER_SAMPLE, /* struct trace_timer_sample */
	RECORD_STRETCH_END,  /* the last record: a pause suspends the open calls */
};

/*
 * A counted call has no entry or exit record. It adds 1 to a counter of its arc. The stream defines
 * the counters, and now and then has their values. A file has the last ones: see counter_format.h.
 */
#define TRACE_NO_CALLER UINT32_MAX

struct trace_counting {
	uint32_t has_ended; /* then the stream has every count */
	uint32_t unit_cost; /* of one unit of work, in thousandths of a tick */
} TRACE_PACKED;

/* Several counters may have one arc. A definition holds until counting ends. */
struct trace_counter {
	uint32_t counter; /* its index in the file; they are defined in any order */
	uint32_t site;
	uint32_t caller; /* a function, or TRACE_NO_CALLER */
	uint32_t work;   /* the units that one of its calls costs */
	uint64_t value;  /* these calls belong to an earlier stream */
} TRACE_PACKED;

struct trace_count {
	uint32_t counter;
	uint64_t value; /* never falls */
} TRACE_PACKED;

/*
 * At this moment, which the sampler chose at random, the innermost call was running. The last
 * `opened` calls were opened just now, to show that. So the sample tells where the self time of the
 * call below them goes.
 *
 * The timer samples since the last sample follow it, but for those that fell in a probe.
 */
struct trace_sample {
	uint32_t interval_ns; /* the mean time between two samples */
	uint32_t opened;
	uint32_t has_timer;
} TRACE_PACKED;

/* The kernel's timer has found the thread in this function, or in a library that it called. */
struct trace_timer_sample {
	uint32_t function;
	uint32_t time_ns; /* the CPU time that it stands for */
} TRACE_PACKED;

/*
 * An extension carries its length, so a reader can skip or pass on a kind that it does not know.
 * docs/trace-format.md says when a new kind needs no new format version. Numbers are never reused.
 */
enum trace_extension_kind {
	/* Only in the C API's streams. Each inspection follows its values. */
	EXTENSION_INSPECT = 1,     /* struct trace_inspection */
	EXTENSION_INSPECTED_VALUE, /* struct trace_inspected_value */
	/* These three have a struct trace_event. */
	EXTENSION_MARK,
	EXTENSION_COUNTER,
	EXTENSION_FLOW,
	EXTENSION_LOCK, /* struct trace_lock: in the library call that waits or releases */
	/* These two have a struct trace_caption, and are about the innermost call. */
	EXTENSION_CAPTION, /* replaces its caption */
	EXTENSION_RESULT,  /* gives its caption the result's values */
};

/*
 * A string follows the values: the template (see caption.h). A result needs none, but may have one
 * that shows its values alone.
 */
struct trace_caption {
	uint16_t value_bytes;
	uint16_t result_bytes;
	uint8_t values[]; /* the entry's, then the result's */
} TRACE_PACKED;

/* Strings follow the values: the name, the file, and the values' template (see caption.h). */
struct trace_event {
	uint32_t line;
	uint16_t value_bytes;
	uint8_t values[];
} TRACE_PACKED;

enum trace_lock_kind {
	LOCK_MUTEX,
	LOCK_RWLOCK,
	LOCK_CONDITION,
	LOCK_SEMAPHORE,
	LOCK_FUTEX,
	LOCK_KINDS
};

enum trace_lock_action {
	LOCK_WAITS, /* until the call ends */
	LOCK_RELEASES,
	LOCK_WAKES_ALL,
};

enum {
	TRACE_MAX_LOCK_WRAPPERS = 32
};

/*
 * Strings follow: the lock's name, which may be empty, and the file of the user's statement. A
 * release is recorded only while some thread of the process may be waiting.
 */
struct trace_lock {
	uint64_t address;
	uint64_t since_ns; /* of a release: since the first waiter came, or the last release */
	uint32_t owner;    /* of a wait for a mutex: the thread that has it, or 0 */
	uint32_t scope; /* not 0 if the name is a static object's; tells apart those of one name */
	uint32_t line;
	uint16_t wrappers; /* the calls between the library call and the statement's function */
	uint8_t action;
	uint8_t kind; /* of a wait */
} TRACE_PACKED;

/* One use of CTRACE_INSPECT. */
struct trace_inspection {
	uint32_t line;
	char texts[]; /* its name, and its file */
} TRACE_PACKED;

/* An inspected object, or a member or element of the last value with a smaller depth. */
struct trace_inspected_value {
	uint64_t part_count; /* with those that are left out */
	uint8_t parts_kind;  /* enum ctrace_parts_kind */
	uint8_t depth;
	uint8_t has_text;
	char texts[]; /* its name, its type, and its value if it has text */
} TRACE_PACKED;

struct trace_extension {
	uint16_t kind;
	uint16_t size; /* of the bytes that follow */
} TRACE_PACKED;

enum trace_function_flag {
	FUNCTION_HIGHLIGHT = 1 << 0,
	FUNCTION_STATIC = 1 << 1,
	FUNCTION_MEMBER = 1 << 2,  /* of a C++ class */
	FUNCTION_LIBRARY = 1 << 3, /* it has no probes; its calls were seen where they were made */
	FUNCTION_REGION = 1 << 4,  /* a block of a function */
	FUNCTION_SYSTEM = 1 << 5,  /* a system header defines it */
	/*
	 * From this bit up, a bit for each scope of the name, outermost first, that is an inline
	 * namespace.
	 */
	FUNCTION_INLINE_SCOPES_SHIFT = 16,
};

/*
 * Strings follow: name (as gprof prints it), bare name (qualified, without parameters), symbol,
 * alias, file, groups (comma-joined) and caption template (see caption.h). Absent ones are empty.
 *
 * Name, line and source_hash identify a function. The file cannot, since one header has many paths;
 * nor can the symbol, since one constructor has several.
 */
struct trace_function {
	uint32_t id;
	uint32_t line;
	uint32_t flags;
	uint32_t source_hash;
} TRACE_PACKED;

enum trace_site_flag {
	/* Enters a part that the compiler split off the innermost call: no call of its own. */
	SITE_CONTINUES_CALLER = 1 << 0,
	SITE_TAIL_CALL = 1 << 1,
	SITE_INLINED = 1 << 2,
};

/* A function, and where it is called from. A string follows: the file; empty if unknown. */
struct trace_site {
	uint32_t id;
	uint32_t function;
	uint32_t line;
	uint32_t flags;
} TRACE_PACKED;

struct trace_clock {
	uint64_t ticks_per_second;
	int64_t epoch_ns; /* the Unix time of tick 0 */
} TRACE_PACKED;

/* What the probes add, in thousandths of a tick. */
struct trace_cost {
	uint32_t inside; /* between the two records of an empty call */
	uint32_t total;  /* to one call in all */
} TRACE_PACKED;

/* Strings follow: host name, program name, and the command line quoted as for a shell. */
struct trace_process {
	uint32_t pid;
	uint32_t parent_pid;
	uint64_t begin_ticks; /* with the pid, tells one program image from another */
	struct trace_clock clock;
	struct trace_cost cost; /* as measured at its start */
} TRACE_PACKED;

enum trace_mode_flag {
	MODE_MEMORY = 1 << 0,
	MODE_MEMORY_UNSEEN = 1 << 1, /* it was asked for, but the program has its own allocator */
	MODE_SUMMARY = 1 << 2,       /* the stream has no calls; its summary file counts them */
	MODE_LAST = 1 << 3,
	MODE_FILTERED = 1 << 4,
	MODE_CPU = 1 << 5,
	MODE_INSTRUCTIONS = 1 << 6, /* the record comes again if a library brings this later */
	MODE_UNLISTED = 1 << 7,     /* in the status: no room to list a module's functions */
	MODE_ATTACHED = 1 << 10,    /* the process ran before the recording began */
	MODE_KEEPS = 1 << 12,       /* with MODE_SUMMARY: the options say which calls to keep */
	MODE_ARGUMENTS = 1 << 13,
	MODE_ARGUMENTS_UNSEEN = 1 << 14, /* with MODE_ARGUMENTS: the probe is the portable one */
};

/* The site of a RECORD_RESUME that opens a call which no output shows. Only the C API writes it. */
#define TRACE_OMITTED_SITE UINT32_MAX

#define TRACE_NO_STREAM UINT32_MAX

/*
 * A string follows: the options, as typed.
 *
 * Under --last, a thread's records are a chain of streams, of which the oldest are deleted. Each
 * stream can be read alone, because it begins by resuming the `open_calls` calls that were open at
 * the end of the previous stream.
 */
struct trace_mode {
	uint32_t flags;
	uint32_t previous_stream; /* or TRACE_NO_STREAM */
	uint32_t open_calls;
} TRACE_PACKED;

struct trace_block {
	uint64_t serial; /* unique in its process; small, and nearly dense */
	uint64_t bytes;  /* as asked for */
} TRACE_PACKED;

/* The status file, which the observers map and update. */

#define TRACE_STATUS_MAGIC 0x7375746174737463ULL /* "ctstatus" */

/* Why calls are missing. */
enum trace_loss {
	LOSS_MAX_SIZE = 1 << 0,
	LOSS_DISK_FULL = 1 << 1,
	LOSS_FILE_SIZE_LIMIT = 1 << 2,
	LOSS_DESCRIPTOR_LIMIT = 1 << 3,
	LOSS_NO_MEMORY = 1 << 4,
	LOSS_NO_PERMISSION = 1 << 5,
	LOSS_DIRECTORY_GONE = 1 << 6, /* deleted, moved, or outside a new root */
	LOSS_WRITE_ERROR = 1 << 7,
	LOSS_FORMAT_LIMIT = 1 << 8,  /* too deep, or too many sites */
	LOSS_NEWER_PROBES = 1 << 9,  /* a module's plugin is newer than the runtime */
	LOSS_OVERWRITTEN = 1 << 10,  /* --last has dropped older calls */
	LOSS_NO_VARIABLES = 1 << 11, /* a process under `record` lacked the CTRACE_ variables */
	LOSS_NO_RUNTIME = 1 << 12,   /* a process under `record` could not load the runtime */
	LOSS_OLDER_PROBES = 1 << 13, /* a module's plugin is older than the runtime */
	LOSS_BUFFERS_FULL = 1 << 14,
	LOSS_WRITER_DIED = 1 << 15,
	LOSS_NO_WRITER = 1 << 16,      /* a process could neither find nor start one */
	LOSS_TRUNCATED = 1 << 17,      /* someone else has changed a file that was being written */
	LOSS_RUNTIME_LOADED = 1 << 18, /* it took an attached process's modules over */
	LOSS_MODULES_RELOADED = 1 << 19, /* an attached process was without any for a while */
	LOSS_UNSENT = 1 << 20,           /* the forwarder could not read some records */
	LOSS_PROGRAM_REPLACED = 1 << 21, /* an attached process called exec */
};

/* The losses that stop a thread's recording while the thread keeps running. */
#define LOSSES_THAT_STOP ((LOSS_NEWER_PROBES - 1) | LOSS_BUFFERS_FULL | LOSS_TRUNCATED)

enum trace_clock_source {
	CLOCK_SOURCE_MONOTONIC,
	CLOCK_SOURCE_TSC,
};

/* One moment in ticks and on CLOCK_MONOTONIC. It is changed without a lock, hence the check. */
struct clock_reading {
	uint64_t ticks;
	int64_t ns;
	uint64_t check; /* ticks + ns */
};

struct trace_status {
	uint64_t magic;
	uint32_t version;
	uint32_t clock_source;
	struct trace_clock clock;
	uint64_t stream_bytes;    /* taken so far, for --max-size */
	uint32_t streams_claimed; /* the next stream's number */
	uint32_t streams_created; /* fewer stream files than this means that some are missing */
	uint32_t losses;
	uint32_t modes;   /* of any process: enum trace_mode_flag */
	uint32_t modules; /* with probes, over all processes */

	/* In format 1 the rest has no meaning for a reader. */
	uint32_t pid_namespace;    /* its inode number, in the process that began the recording */
	uint64_t first_stop_ticks; /* when one of LOSSES_THAT_STOP first happened, or 0 */
	/*
	 * One moment on both clocks. With it, a later process can tell that the cycle counter has
	 * restarted.
	 */
	uint64_t anchor_ticks;
	int64_t anchor_boot_ns;         /* CLOCK_BOOTTIME, outside any time namespace */
	uint32_t counter_files_claimed; /* how many counter files have been made */
	/* Odd to pause the recording, even to resume it. The writers act when it changes. */
	uint32_t pause_switch;
	/* Only in a spool: from these, the forwarder learns how LTTng's clock runs. */
	struct clock_reading first_reading;
	struct clock_reading latest_reading;
	uint32_t unused[106];
};

enum trace_note_kind {
	NOTE_PROCESS_BEGIN = 1, /* `ticks` is trace_process.begin_ticks */
	NOTE_PROCESS_END,       /* it called exit(); has the CPU times of that process alone */
	NOTE_PROCESS_REAPED,    /* `record` saw it end; has wait_status, and CPU times that include
				   the children that it waited for */
	NOTE_THREAD_NAME,       /* a later name of thread `tid` */
	/* These two are about the whole recording. Without any, it is one stretch. */
	NOTE_STRETCH_END,
	NOTE_STRETCH_BEGIN,
};

/*
 * Notes are appended in order of time. A note is about the program image that the latest
 * NOTE_PROCESS_BEGIN with the same pid and PID namespace announced.
 */
struct trace_note {
	uint32_t kind;
	uint32_t pid;
	uint32_t tid;
	union {
		int32_t wait_status;    /* only in NOTE_PROCESS_REAPED */
		uint32_t pid_namespace; /* 0 if it is the recording's, or unknown */
	};
	uint64_t ticks;
	uint64_t utime_ns;
	uint64_t stime_ns;
	uint64_t peak_memory_bytes;
	char name[16];
};

#endif
