#include "cli/command.h"
#include "input/input.h"
#include "report-gen/render/renderers.h"

#include <stdio.h>

static void describe_input(Document *document, const Input *input)
{
    static const char *const requirement_texts[] = {
        [REQUIRES_NOTHING] = "",
        [REQUIRES_MOUNTS | REQUIRES_TRACER] =
            " Varying it needs user namespaces, ptrace and seccomp.",
        [REQUIRES_MOUNTS] = " Varying it needs user namespaces.",
        [REQUIRES_PID_NAMESPACE] = " Varying it needs a PID namespace.",
        [REQUIRES_TRACER] = " Varying it needs ptrace and seccomp.",
    };
    g_autofree char *alias =
        input->alias ? g_strdup_printf(" Its name in reprotest, %s, works too.", input->alias)
                     : nullptr;
    document_add_heading(document, 2, "%s", input->name);
    document_add_paragraph(document, "%s.%s%s", input->description,
                           requirement_texts[input->requirements], alias ? alias : "");
    document_add_paragraph(document, "Fix: %s", input->fix);
    if (input->order_fix)
        document_add_paragraph(document, "Where the order of the output changes: %s",
                               input->order_fix);
}

ExitStatus command_inputs(char **argv, GError **error)
{
    gboolean as_markdown = FALSE;
    const GOptionEntry options[] = {
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &as_markdown, "Print Markdown", nullptr},
        G_OPTION_ENTRY_NULL,
    };
    const Usage usage = {"[INPUT...]",
                         "List the inputs on which a build can depend, each with its usual fix.",
                         "rcec inputs clock", options};
    g_auto(GStrv) names = command_parse(&usage, argv, error);
    if (!names)
        return EXIT_ERROR;
    const Input nondeterministic_input = {.name = NONDETERMINISTIC,
                                          .description = NONDETERMINISTIC_DESCRIPTION,
                                          .fix = NONDETERMINISTIC_FIX};
    g_autoptr(Document) document = document_new();
    for (InputId id = 0; !*names && id <= INPUT_COUNT; id++)
        describe_input(document, id < INPUT_COUNT ? inputs[id] : &nondeterministic_input);
    for (char **name = names; *name; name++) {
        InputId id = INPUT_COUNT;
        if (!g_str_equal(*name, nondeterministic_input.name) && !input_find(*name, &id, error))
            return EXIT_ERROR;
        describe_input(document, id < INPUT_COUNT ? inputs[id] : &nondeterministic_input);
    }
    g_autofree char *text =
        as_markdown ? markdown_render(document) : terminal_render(document, command_uses_colour());
    fputs(text, stdout);
    return EXIT_OK;
}
