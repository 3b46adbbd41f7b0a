#include "converters/summary/transfer.h"

static uint64_t read_number(struct transfer *transfer)
{
	uint64_t value = 0;

	for (int shift = 0; shift < 64 && transfer->at < transfer->end; shift += 7) {
		value |= (uint64_t)(*transfer->at & 0x7f) << shift;
		if (*transfer->at++ < 0x80)
			return value;
	}
	transfer->is_damaged = true;
	return 0;
}

uint64_t transfer_number(struct transfer *transfer, uint64_t value)
{
	uint8_t bytes[10];
	size_t size = 0;

	if (!transfer->out)
		return read_number(transfer);
	for (uint64_t rest = value; !size || rest; rest >>= 7)
		bytes[size++] = (rest & 0x7f) | (rest > 0x7f ? 0x80 : 0);
	record_list_add_bytes(transfer->out, bytes, size);
	return value;
}

uint64_t transfer_count(struct transfer *transfer, uint64_t count, size_t least_bytes)
{
	count = transfer_number(transfer, count);
	if (transfer->out || count <= (size_t)(transfer->end - transfer->at) / least_bytes)
		return count;
	transfer->is_damaged = true;
	return 0;
}

void transfer_bytes(struct transfer *transfer, void *bytes, size_t size)
{
	if (transfer->out) {
		record_list_add_bytes(transfer->out, bytes, size);
	} else {
		memcpy(bytes, transfer->at, size);
		transfer->at += size;
	}
}

void transfer_records(struct transfer *transfer, struct record_list *records)
{
	size_t size = transfer_count(transfer, records->size, 1);

	if (transfer->out) {
		record_list_add_bytes(transfer->out, records->bytes, size);
	} else {
		record_list_add_bytes(records, transfer->at, size);
		transfer->at += size;
	}
}
