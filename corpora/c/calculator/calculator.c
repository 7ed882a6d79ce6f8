/* Evaluate arithmetic expressions by precedence climbing. */
#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct parser {
    const char *at;
    const char *error;
};

struct operation {
    char symbol;
    int precedence;
    double (*apply)(double, double);
};

static double add(double a, double b)
{
    return a + b;
}
static double subtract(double a, double b)
{
    return a - b;
}
static double multiply(double a, double b)
{
    return a * b;
}
static double divide(double a, double b)
{
    return a / b;
}

static const struct operation operations[] = {
    {'+', 1, add}, {'-', 1, subtract}, {'*', 2, multiply}, {'/', 2, divide}};

static double expression(struct parser *parser, int weakest);

static bool accept(struct parser *parser, char symbol)
{
    parser->at += strspn(parser->at, " \t");
    if (*parser->at != symbol)
        return false;
    parser->at++;
    return true;
}

static double operand(struct parser *parser)
{
    if (accept(parser, '-'))
        return -operand(parser);
    if (accept(parser, '(')) {
        const double inner = expression(parser, 1);
        if (!parser->error && !accept(parser, ')'))
            parser->error = "expected )";
        return inner;
    }
    char *end;
    const double number = strtod(parser->at, &end);
    if (end == parser->at)
        parser->error = "expected a number";
    parser->at = end;
    return number;
}

static const struct operation *next_operation(struct parser *parser, int weakest)
{
    for (size_t i = 0; i < sizeof operations / sizeof operations[0]; i++)
        if (operations[i].precedence >= weakest && accept(parser, operations[i].symbol))
            return &operations[i];
    return NULL;
}

static double expression(struct parser *parser, int weakest)
{
    double value = operand(parser);
    const struct operation *operation;
    while (!parser->error && (operation = next_operation(parser, weakest)))
        value = operation->apply(value, expression(parser, operation->precedence + 1));
    return value;
}

int main(void)
{
    static const char *const lines[] = {"1 + 2 * 3", "-(4.5 - 0.25) / 8", "1e3 / 7 - 2 - 1", "(2"};

    for (size_t i = 0; i < sizeof lines / sizeof lines[0]; i++) {
        struct parser parser = {.at = lines[i]};
        const double value = expression(&parser, 1);
        assert(parser.at <= lines[i] + strlen(lines[i]));
        if (parser.error)
            printf("%s: %s at column %td\n", lines[i], parser.error, parser.at - lines[i] + 1);
        else
            printf("%s = %.10g\n", lines[i], value);
    }
    return EXIT_SUCCESS;
}
