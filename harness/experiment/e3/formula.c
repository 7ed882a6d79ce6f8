#include "experiment/e3/formula.h"

#include "util/error.h"

#include <string.h>

constexpr int MAX_NESTING_DEPTH = 200;

typedef struct {
    const char *cursor;
    size_t operand_count;
    unsigned depth;
    GArray *steps;
    GError **error;
} Parser;

static bool parse_sum(Parser *parser);

static bool consume_token(Parser *parser, const char *token)
{
    parser->cursor += strspn(parser->cursor, " ");
    const bool is_found = g_str_has_prefix(parser->cursor, token);
    parser->cursor += is_found ? strlen(token) : 0;
    return is_found;
}

static bool emit_step(Parser *parser, FormulaStep step)
{
    g_array_append_val(parser->steps, step);
    return true;
}

static bool fail_expected(const Parser *parser, const char *expected)
{
    return *parser->cursor
               ? fail(parser->error, "expected %s at \"%.20s\"", expected, parser->cursor)
               : fail(parser->error, "expected %s at the end of the formula", expected);
}

static bool parse_parenthesized(Parser *parser)
{
    return parse_sum(parser) && (consume_token(parser, ")") || fail_expected(parser, "\")\""));
}

static bool parse_number(Parser *parser)
{
    const bool is_operand = consume_token(parser, "x");
    const char *start = parser->cursor;
    if (!g_ascii_isdigit(*start))
        return fail_expected(parser,
                             "a number, an operand such as x0, or exp, log, sin, cos or sqrt");
    parser->cursor += strspn(start, G_CSET_DIGITS);
    if (!is_operand && *parser->cursor == '.')
        parser->cursor += 1 + strspn(parser->cursor + 1, G_CSET_DIGITS);
    if (!is_operand)
        return emit_step(parser, (FormulaStep){STEP_CONSTANT, .constant_text = start});
    const guint64 index = g_ascii_strtoull(start, nullptr, 10);
    return index < parser->operand_count
               ? emit_step(parser, (FormulaStep){STEP_OPERAND, .operand_index = index})
               : fail(parser->error, "the last operand is x%zu; raise \"operands\"",
                      parser->operand_count - 1);
}

static bool parse_factor(Parser *parser);

static bool parse_unary(Parser *parser)
{
    static const char *const call_prefixes[] = {[STEP_EXP] = "exp(",
                                                [STEP_LOG] = "log(",
                                                [STEP_SIN] = "sin(",
                                                [STEP_COS] = "cos(",
                                                [STEP_SQRT] = "sqrt("};
    for (StepKind kind = STEP_EXP; kind <= STEP_SQRT; kind++)
        if (consume_token(parser, call_prefixes[kind]))
            return parse_parenthesized(parser) && emit_step(parser, (FormulaStep){.kind = kind});
    if (consume_token(parser, "-"))
        return parse_factor(parser) && emit_step(parser, (FormulaStep){.kind = STEP_NEGATE});
    return consume_token(parser, "(") ? parse_parenthesized(parser) : parse_number(parser);
}

static bool parse_factor(Parser *parser)
{
    const bool is_parsed =
        ++parser->depth <= MAX_NESTING_DEPTH
            ? parse_unary(parser)
            : fail(parser->error, "the nesting depth exceeds the limit of %d", MAX_NESTING_DEPTH);
    parser->depth--;
    return is_parsed;
}

/* Parses a left-associative sequence, in which `first_operator` emits `kind` and `second_operator`
 * emits `kind + 1`. */
static bool parse_binary_operators(Parser *parser, bool (*parse_operand)(Parser *),
                                   const char *first_operator, const char *second_operator,
                                   StepKind kind)
{
    if (!parse_operand(parser))
        return false;
    for (bool is_first; (is_first = consume_token(parser, first_operator)) ||
                        consume_token(parser, second_operator);) {
        if (!parse_operand(parser))
            return false;
        emit_step(parser, (FormulaStep){.kind = is_first ? kind : kind + 1});
    }
    return true;
}

static bool parse_product(Parser *parser)
{
    return parse_binary_operators(parser, parse_factor, "*", "/", STEP_MULTIPLY);
}

static bool parse_sum(Parser *parser)
{
    return parse_binary_operators(parser, parse_product, "+", "-", STEP_ADD);
}

GArray *formula_parse(const char *text, size_t operand_count, GError **error)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(FormulaStep));
    Parser parser = {text, operand_count, 0, steps, error};
    return parse_sum(&parser) && (!*parser.cursor || fail_expected(&parser, "one of + - * /"))
               ? g_steal_pointer(&steps)
               : nullptr;
}
