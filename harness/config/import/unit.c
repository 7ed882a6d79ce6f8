#include "config/import/unit.h"

#include "config/import/rules.h"

#include <string.h>

Unit *unit_new(const char *base, const char *directory, const char *source)
{
    Unit *unit = g_new(Unit, 1);
    *unit = (Unit){
        .directory = g_canonicalize_filename(directory, base),
        .arguments = g_ptr_array_new_with_free_func(g_free),
        .stage_option = "-c",
        .dependencies = g_ptr_array_new_with_free_func(g_free),
        .other_dependencies = g_ptr_array_new_with_free_func(g_free),
        .warnings = g_ptr_array_new_with_free_func(g_free),
    };
    unit->source = g_canonicalize_filename(source, unit->directory);
    return unit;
}

void unit_free(Unit *unit)
{
    g_free(unit->directory);
    g_free(unit->source);
    g_free(unit->compiler);
    g_ptr_array_unref(unit->arguments);
    g_free(unit->output);
    g_ptr_array_unref(unit->dependencies);
    g_ptr_array_unref(unit->other_dependencies);
    g_free(unit->name);
    g_free(unit->reason);
    g_ptr_array_unref(unit->warnings);
    g_free(unit);
}

bool unit_reject(Unit *unit, UnitStatus status, const char *format, ...)
{
    if (unit->status != UNIT_USABLE)
        return false;
    va_list arguments;
    va_start(arguments);
    unit->reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    unit->status = status;
    return false;
}

void unit_add_warning(Unit *unit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments);
    g_ptr_array_add(unit->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

char *unit_join_path(const Unit *unit, const char *path)
{
    return g_path_is_absolute(path) ? g_strdup(path)
                                    : g_build_filename(unit->directory, path, nullptr);
}

static bool is_macro_option(const char *argument)
{
    return g_str_has_prefix(argument, "-D") || g_str_has_prefix(argument, "-U");
}

const char *unit_get_path_argument(const Unit *unit, guint index)
{
    const char *argument = unit->arguments->pdata[index];
    const char *previous = index > 0 ? unit->arguments->pdata[index - 1] : "";
    if (is_macro_option(argument) || (is_macro_option(previous) && strlen(previous) == 2) ||
        g_str_equal(previous, "-x"))
        return nullptr;
    const char *path = *argument == '-' ? rules_skip_prefix("path_options", argument) : argument;
    if (!path && strchr(argument, '='))
        path = strchr(argument, '=') + 1;
    return path && *path ? path : nullptr;
}
