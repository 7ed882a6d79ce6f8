/* A compiler for just as much C as it is written in. It reads a program on standard input, and
 * writes a static x86-64 Linux executable on standard output.
 *
 * The language has enums, global ints and arrays of them, and functions with if, else, while and
 * return. A parameter may also be a string. There are no structs, so all state is global. */
#include <stdio.h>
#include <stdlib.h>

enum {
    CODE_BASE = 4194304,
    ROOM = 65536, /* for the code, and for each table; the globals follow the code */
    HEADERS = 120,
    MEMORY_SIZE = 16777216
};

/* A token is one of these, or its one or two characters as first + 256 * second. */
enum {
    END = 0,
    NAME = 1,
    NUMBER = 2,
    STRING = 3
};

enum {
    CONSTANT = 1,
    GLOBAL = 2,
    LOCAL = 3,
    FUNCTION = 4
};

int code[ROOM];
int code_size;
int data_size;

int ahead; /* the next character */
int token;
int value;      /* of a number */
int text[ROOM]; /* the names of all symbols, then that of the token; each ends in 0 */
int text_size;  /* without the token's */

int symbol_name[ROOM];
int symbol_kind[ROOM];
int symbol_value[ROOM];
int symbols;
int frame; /* bytes of locals in the current function */

void require(int condition)
{
    if (!condition)
        exit(1);
}

/* Reading */

int take(void)
{
    int taken = ahead;
    ahead = getchar();
    return taken;
}

int is_digit(int c)
{
    return c >= '0' && c <= '9';
}

int is_letter(int c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

/* Nothing here says what an escape's value is. Each stage learns it from the one before. */
int take_quoted(void)
{
    require(ahead >= 0);
    int c = take();
    if (c != '\\')
        return c;
    c = take();
    if (c == 'a')
        return '\a';
    if (c == 'n')
        return '\n';
    return c;
}

void skip_comment(void)
{
    take();
    while (take() != '*' || ahead != '/')
        require(ahead >= 0);
    take();
}

void advance(void)
{
    int length = 0;
    while (ahead == ' ' || ahead == '\n')
        take();
    token = END;
    if (ahead == '#') {
        while (ahead >= 0 && ahead != '\n')
            take();
        advance();
    } else if (is_digit(ahead)) {
        token = NUMBER;
        value = 0;
        while (is_digit(ahead))
            value = value * 10 + take() - '0';
    } else if (is_letter(ahead)) {
        token = NAME;
        while (is_letter(ahead) || is_digit(ahead)) {
            text[text_size + length] = take();
            length = length + 1;
        }
        text[text_size + length] = 0;
    } else if (ahead >= 0) {
        token = take();
        if (token == '/' && ahead == '*') {
            skip_comment();
            advance();
        } else if (token == '\'') {
            token = NUMBER;
            value = take_quoted();
            require(take() == '\'');
        } else if (token == '"') {
            token = STRING;
        } else if (ahead == '=' || ((token == '&' || token == '|') && ahead == token)) {
            token = token + 256 * take();
        }
    }
}

/* Whether the token is this word or operator. */
int is(const char *word)
{
    int i = 0;
    if (token != NAME)
        return !is_letter(word[0]) && token == word[0] + 256 * word[1];
    while (word[i] && word[i] == text[text_size + i])
        i = i + 1;
    return word[i] == text[text_size + i];
}

int accept(const char *word)
{
    int found = is(word);
    if (found)
        advance();
    return found;
}

void expect(const char *word)
{
    require(accept(word));
}

int accept_type(void)
{
    accept("const");
    if (!accept("char"))
        return accept("int") || accept("void");
    expect("*");
    return 1;
}

/* Symbols */

/* The latest symbol with the token's name, or -1. */
int find(void)
{
    int symbol = symbols - 1;
    while (symbol >= 0) {
        int i = 0;
        while (text[text_size + i] && text[text_size + i] == text[symbol_name[symbol] + i])
            i = i + 1;
        if (text[text_size + i] == text[symbol_name[symbol] + i])
            return symbol;
        symbol = symbol - 1;
    }
    return symbol;
}

/* Makes a symbol of the token, and moves on. */
int declare(int kind, int number)
{
    require(token == NAME);
    symbol_name[symbols] = text_size;
    symbol_kind[symbols] = kind;
    symbol_value[symbols] = number;
    while (text[text_size])
        text_size = text_size + 1;
    text_size = text_size + 1;
    symbols = symbols + 1;
    advance();
    return symbols - 1;
}

/* Writing. Each value passes through rax, and waits on the stack. */

void emit_byte(int byte)
{
    require(code_size < ROOM);
    code[code_size] = byte;
    code_size = code_size + 1;
}

int hex_digit(int c)
{
    if (is_digit(c))
        return c - '0';
    return c - 'a' + 10;
}

void emit(const char *hex)
{
    int i = 0;
    while (hex[i]) {
        emit_byte(hex_digit(hex[i]) * 16 + hex_digit(hex[i + 1]));
        i = i + 2;
    }
}

void put_word(int at, int word)
{
    int end = at + 4;
    while (at < end) {
        code[at] = word & 255;
        word = (word - code[at]) / 256;
        at = at + 1;
    }
}

/* An instruction that ends in a 32-bit word. Returns where it ends. */
int emit_with(const char *hex, int word)
{
    emit(hex);
    emit("00000000");
    put_word(code_size - 4, word);
    return code_size;
}

/* Aims the jump or call that ends at `from`. */
void aim(int from, int to)
{
    put_word(from - 4, to - from);
}

int jump(void)
{
    return emit_with("e9", 0);
}

int jump_if_zero(void)
{
    return emit_with("4885c00f84", 0);
}

/* Expressions */

void expression(void);

void string(void)
{
    int over = jump();
    while (ahead != '"')
        emit_byte(take_quoted());
    take();
    emit_byte(0);
    aim(over, code_size);
    emit_with("b8", CODE_BASE + over);
    advance();
}

void call(int function)
{
    int count = 0;
    expect("(");
    while (!accept(")")) {
        expression();
        emit("50"); /* push rax */
        count = count + 1;
        accept(",");
    }
    aim(emit_with("e8", 0), function);
    emit_with("4881c4", 8 * count); /* add rsp */
}

void variable(int symbol)
{
    int is_local = symbol_kind[symbol] == LOCAL;
    if (is_local)
        emit_with("488d85", symbol_value[symbol]); /* lea rax, [rbp + offset] */
    else
        emit_with("b8", symbol_value[symbol]);
    if (accept("[")) {
        emit("50");
        expression();
        expect("]");
        if (is_local) {
            emit("59488b090fb60401"); /* a byte of the string */
            return;
        }
        emit("59488d04c1"); /* the address of the array's element */
    }
    if (accept("=")) {
        emit("50");
        expression();
        emit("59488901"); /* pop rcx; mov [rcx], rax */
    } else {
        emit("488b00"); /* mov rax, [rax] */
    }
}

void operand(void)
{
    if (accept("!")) {
        operand();
        emit("4885c00f94c00fb6c0");
    } else if (accept("(")) {
        expression();
        expect(")");
    } else if (token == STRING) {
        string();
    } else if (token == NUMBER) {
        emit_with("b8", value);
        advance();
    } else {
        int symbol = find();
        require(token == NAME && symbol >= 0);
        advance();
        if (symbol_kind[symbol] == CONSTANT)
            emit_with("b8", symbol_value[symbol]);
        else if (symbol_kind[symbol] == FUNCTION)
            call(symbol_value[symbol]);
        else
            variable(symbol);
    }
}

void operators_from(int level);

/* If the token is this operator, and binds at least as tightly as `least`, compiles it. */
int binary(const char *word, int level, int least, const char *hex)
{
    if (level < least || !accept(word))
        return 0;
    emit("50");
    operators_from(level + 1);
    emit("4889c158"); /* the right side to rcx, and the left to rax */
    emit(hex);
    return 1;
}

void operators_from(int level)
{
    operand();
    while (binary("*", 5, level, "480fafc1") || binary("/", 5, level, "489948f7f9") ||
           binary("+", 4, level, "4801c8") || binary("-", 4, level, "4829c8") ||
           binary("<", 3, level, "4839c80f9cc00fb6c0") ||
           binary("<=", 3, level, "4839c80f9ec00fb6c0") ||
           binary(">=", 3, level, "4839c80f9dc00fb6c0") ||
           binary("==", 2, level, "4839c80f94c00fb6c0") ||
           binary("!=", 2, level, "4839c80f95c00fb6c0") || binary("&", 1, level, "4821c8")) {
    }
}

void conjunction(void)
{
    operators_from(1);
    if (accept("&&")) {
        int done = jump_if_zero();
        conjunction();
        aim(done, code_size);
    }
}

void expression(void)
{
    conjunction();
    if (accept("||")) {
        int done = emit_with("4885c00f85", 0); /* jump unless zero */
        expression();
        aim(done, code_size);
    }
}

/* Statements and declarations */

int condition(void)
{
    expect("(");
    expression();
    expect(")");
    return jump_if_zero();
}

void statement(void)
{
    int start = code_size;
    if (accept("{")) {
        int outer = symbols;
        while (!accept("}"))
            statement();
        symbols = outer;
    } else if (accept("if")) {
        int past = condition();
        statement();
        if (accept("else")) {
            int otherwise = past;
            past = jump();
            aim(otherwise, code_size);
            statement();
        }
        aim(past, code_size);
    } else if (accept("while")) {
        int past = condition();
        statement();
        aim(jump(), start);
        aim(past, code_size);
    } else {
        int returns = accept("return");
        if (accept_type()) {
            frame = frame + 8;
            variable(declare(LOCAL, 0 - frame));
        } else if (!is(";")) {
            expression();
        }
        if (returns)
            emit("c9c3"); /* leave; ret */
        expect(";");
    }
}

/* `entry` is the function's jump, which a call can use before the body is known. */
void function(int entry)
{
    int outer = symbols;
    while (accept_type() && token == NAME) {
        declare(LOCAL, 0);
        accept(",");
    }
    expect(")");
    int parameter = outer;
    while (parameter < symbols) {
        symbol_value[parameter] = 8 + 8 * (symbols - parameter);
        parameter = parameter + 1;
    }
    if (!accept(";")) {
        aim(entry + 5, code_size);
        int reserve = emit_with("554889e54881ec", 0); /* push rbp; mov rbp, rsp; sub rsp */
        frame = 0;
        statement();
        put_word(reserve - 4, frame);
        emit("c9c3");
    }
    symbols = outer;
}

void enumeration(void)
{
    expect("{");
    while (!accept("}")) {
        int symbol = declare(CONSTANT, 0);
        expect("=");
        require(token == NUMBER);
        symbol_value[symbol] = value;
        advance();
        accept(",");
    }
    expect(";");
}

void global(int start)
{
    require(accept_type());
    int earlier = find();
    int is_main = is("main");
    int symbol = declare(GLOBAL, CODE_BASE + ROOM + data_size);
    if (accept("(")) {
        symbol_kind[symbol] = FUNCTION;
        if (earlier >= 0)
            symbol_value[symbol] = symbol_value[earlier];
        else
            symbol_value[symbol] = jump() - 5;
        if (is_main)
            aim(start, symbol_value[symbol]);
        function(symbol_value[symbol]);
        return;
    }
    int count = 1;
    if (accept("[")) {
        require(find() >= 0);
        count = symbol_value[find()];
        advance();
        expect("]");
    }
    data_size = data_size + 8 * count;
    expect(";");
}

/* One of the three functions of the C library, as machine code. */
void provide(const char *name, const char *hex)
{
    int i = 0;
    symbol_name[symbols] = text_size;
    symbol_kind[symbols] = FUNCTION;
    symbol_value[symbols] = code_size;
    symbols = symbols + 1;
    while (name[i]) {
        text[text_size + i] = name[i];
        i = i + 1;
    }
    text_size = text_size + i + 1;
    emit(hex);
}

/* The ELF header, and one segment that holds everything. Returns where its size in the file is. */
int headers(void)
{
    emit("7f454c46020101000000000000000000");
    emit_with("02003e0001000000", CODE_BASE + HEADERS);
    emit("000000004000000000000000000000000000000000000000400038000100000000000000");
    emit_with("01000000070000000000000000000000", CODE_BASE);
    emit_with("00000000", CODE_BASE);
    int size = emit_with("00000000", 0) - 4;
    emit_with("00000000", MEMORY_SIZE);
    emit("000000000010000000000000");
    return size;
}

int main(void)
{
    int size = headers();
    int start = emit_with("e8", 0);
    emit("5050"); /* the result of main falls through to exit */
    provide("exit", "488b7c2408b83c0000000f05");
    provide("getchar", "6a0031ff4889e6ba0100000031c00f055985c04889c87f044883c8ffc3");
    provide("putchar", "bf01000000488d74240889fa89f80f05c3");
    take();
    advance();
    while (token != END) {
        if (accept("enum"))
            enumeration();
        else
            global(start);
    }
    put_word(size, code_size);
    int i = 0;
    while (i < code_size) {
        putchar(code[i]);
        i = i + 1;
    }
    return 0;
}
