#include "converters/writers/report/listing.h"

#include "common/base/units.h"

static void add_to_rest(const struct report *report, listing *listed, const struct row *row)
{
	struct row *rest = listed->rest ?: (listed->rest = g_new0(struct row, 1));

	listed->rest_count++;
	if (report->graph)
		listed->rest_outer_calls += call_graph_node(report->graph, row)->outer_calls;
	rest->calls += row->calls;
	rest->untimed_calls += row->untimed_calls;
	rest->calls_estimated |= row->calls_estimated;
	rest->self_ns += row->self_ns;
	for (int i = 0; i < MEASURE_COUNT; i++)
		rest->amounts[i] += row->amounts[i];
}

listing listing_new(const struct report *report, const GPtrArray *ordered, const bool *is_shown)
{
	listing listed = { .rows = g_ptr_array_new() };
	uint64_t top = report->options->top ?: UINT64_MAX;

	for (guint i = 0; i < ordered->len; i++) {
		struct row *row = ordered->pdata[i];

		if (is_shown[row->index] && listed.rows->len < top)
			g_ptr_array_add(listed.rows, row);
		else if (is_shown[row->index])
			add_to_rest(report, &listed, row);
	}
	if (listed.rest) {
		listed.rest->label = listed.rest->short_name = listed.rest->name =
			g_strdup_printf("(%s more)", units_count(listed.rest_count).text);
		g_ptr_array_add(listed.rows, listed.rest);
	}
	return listed;
}

void listing_clear(listing *listed)
{
	if (listed->rest)
		g_free(listed->rest->name);
	g_free(listed->rest);
	g_ptr_array_unref(listed->rows);
}

const char *listing_label(const struct report *report, const listing *listed, const struct row *row)
{
	return row == listed->rest ? row->label : report->labels[row->index];
}
