#include "input/probe.h"
#include "trace/arch/architecture.h"

#include <string.h>

#define MODEL_NAME "Cassowary Generic Processor"
#define VARIED_FREQUENCY "1913.0007"

static const char *const baselines[] = {"", OLDEST_CPU_BASELINE, NEWER_CPU_BASELINE};

/* For each level, the flags of /proc/cpuinfo that its baseline lacks. */
static const char *const missing_flags[] = {
    nullptr,
    "(?<= "
    ")(avx|amx|fma|f16c|bmi|sse4|ssse3|pni|popcnt|aes|vaes|pclmul|vpclmul|sha|gfni|adx|sve)\\w*\\b "
    "?",
    "(?<= )(avx512|avx_|amx|vaes|vpclmul|sha|gfni|sve)\\w*\\b ?",
};

static void replace_matches(char **text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, nullptr);
    g_autofree char *original = *text;
    *text = g_regex_replace(regex, original, -1, 0, replacement, 0, nullptr);
}

static void replace_cpuinfo(InputLevel level, BuildPlan *plan)
{
    g_autofree char *text = plan_read_file(plan, "/proc/cpuinfo");
    if (!text)
        return;
    replace_matches(&text, "^((cpu MHz|bogomips|BogoMIPS)\\s*:).*$",
                    level == LEVEL_HELD ? "\\1 2500.000" : "\\1 " VARIED_FREQUENCY);
    if (level != LEVEL_HELD) {
        replace_matches(&text, "^(model name\\s*:).*$", "\\1 " MODEL_NAME);
        replace_matches(&text, "^((model|stepping|cache size|CPU part)\\s*: (0x)?)", "\\g<1>1");
        replace_matches(&text, missing_flags[level], "");
    }
    plan_override_file(plan, "/proc/cpuinfo", text, false);
}

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    /* The real frequency changes from one read to the next. */
    if (level != LEVEL_HELD || plan->pinning != PINNING_NONE)
        replace_cpuinfo(level, plan);
    g_strlcpy(plan->controls.baseline_cpu, baselines[level], sizeof plan->controls.baseline_cpu);
    return g_strdup(level == LEVEL_HELD ? "this machine's CPU" : baselines[level]);
}

static char *observe_value()
{
    g_autofree char *cpuinfo = nullptr;
    g_file_get_contents("/proc/cpuinfo", &cpuinfo, nullptr, nullptr);
    const char *option = g_getenv(PROBE_OPTION_VARIABLE);
    return g_strdup_printf("%s\n%d", option ? option : "",
                           cpuinfo && strstr(cpuinfo, VARIED_FREQUENCY));
}

const Input input_cpu_model = {
    .name = "cpu-model",
    .description =
        "The CPU's model and features, as -march=native, CPUID and /proc/cpuinfo give them",
    .fix = "Name a fixed target, such as -march=x86-64-v2, and detect features at run time.",
    .requirements = REQUIRES_MOUNTS | REQUIRES_TRACER,
    .host_files = (const char *const[]){"/proc/cpuinfo", nullptr},
    .max_level = 2,
    .round_levels = {1, 1},
    .fallbacks = {[1] = {2, "a CPU without vector extensions"}},
    .is_pinnable = true,
    .apply = apply_level,
    .observe = observe_value,
    .sentinel_values = {[1] = "Cassowary", [2] = "Cassowary"},
    .hint = {.kinds = KIND_BIT(KIND_CODE), .pattern = "march|avx"},
};
