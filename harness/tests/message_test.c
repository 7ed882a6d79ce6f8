#include "exec/message.h"

/* A response with a process that has one input, whose path is not UTF-8. */
static GString *encode_example_response()
{
    g_auto(SupervisorResponse) response = {
        .step_index = 2, .step = {.status = 256}, .trace = {.has_threads = true, .pid_digest = 7}};
    trace_append(&response.trace,
                 (TraceEvent){.kind = TRACE_STARTED,
                              .process = 1,
                              .path = g_strdup("/usr/bin/cc"),
                              .start = {.has_pipe = true, .argv = g_strsplit("cc,,a", ",", -1)}});
    trace_add_path(&response.trace, TRACE_INPUT_FILE, 1, "/\xff\\x41");
    trace_add_path(&response.trace, TRACE_OPENED, 1, "/b");
    trace_add_path(&response.trace, TRACE_OPENED, 1, "/a");
    trace_add_path(&response.trace, TRACE_OPENED, 1, "/b");
    return message_encode_response(&response);
}

static void test_response_round_trip()
{
    g_autoptr(GString) message = encode_example_response();
    g_auto(SupervisorResponse) response = {};
    g_assert_true(message_decode_response(message, &response));
    g_autoptr(GString) encoded_again = message_encode_response(&response);
    g_assert_true(g_string_equal(message, encoded_again));
    g_assert_null(response.error);
    g_assert_cmpint(response.step.status, ==, 256);

    const BuildTrace *trace = &response.trace;
    const TraceEvent *started = trace_find_path(trace, TRACE_STARTED, "/usr/bin/cc");
    g_assert_cmpstrv(started->start.argv, ((const char *[]){"cc", "", "a", nullptr}));
    g_assert_true(started->start.has_pipe);
    g_assert_cmpuint(started->start.inputs->len, ==, 1);
    g_assert_true(started->start.inputs->pdata[0] ==
                  trace_find_path(trace, TRACE_INPUT_FILE, "/\xff\\x41"));
    g_assert_null(trace_find_path(trace, TRACE_EXECUTED, "/a"));
    g_autoptr(GPtrArray) opened_paths = trace_list_paths(trace, TRACE_OPENED);
    g_assert_cmpuint(opened_paths->len, ==, 2);
    g_assert_cmpstr(opened_paths->pdata[0], ==, "/a");
}

/* A supervisor may be killed while it writes. A partial trace must not pass for a complete one. */
static void test_truncated_response()
{
    g_autoptr(GString) message = encode_example_response();
    while (message->len > 0) {
        g_string_truncate(message, message->len - 1);
        SupervisorResponse response = {};
        g_assert_false(message_decode_response(message, &response));
        g_assert_cmpuint(response.step_index, ==, 0);
        g_assert_false(trace_has_event(&response.trace, TRACE_STARTED));
    }
}

static void test_request_round_trip_and_truncation()
{
    g_autoptr(BuildPlan) plan = plan_new("/build", "/scratch", 1);
    plan->origin = "/origin";
    plan->sandbox.isolation = ISOLATION_FULL;
    plan_add_step(plan, (const char *const[]){"cc", "\xff", nullptr});
    plan_replace_file(plan, "/etc/hostid", "a\0b", 3);
    g_autoptr(GString) message = message_encode_request(plan, 42);
    for (size_t size = 0; size <= message->len; size++) {
        FILE *input = fmemopen(message->str, size, "r");
        g_assert_nonnull(input);
        int64_t start_ns;
        g_autoptr(BuildPlan) decoded = message_decode_request(input, &start_ns);
        fclose(input);
        g_assert_true((decoded != nullptr) == (size == message->len));
        if (!decoded)
            continue;
        g_assert_cmpint(start_ns, ==, 42);
        g_assert_cmpstr(decoded->origin, ==, "/origin");
        const Sha256 expected = plan_compute_digest(plan), actual = plan_compute_digest(decoded);
        g_assert_true(sha256_equal(&expected, &actual));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/message/response-round-trip", test_response_round_trip);
    g_test_add_func("/message/truncated-response", test_truncated_response);
    g_test_add_func("/message/request", test_request_round_trip_and_truncation);
    return g_test_run();
}
