# Write the program "mixer" into the current folder, in one of four languages. It stirs a 32-bit
# number through every one of its functions and prints the result, which is the same in all four.
# usage: awk -v language=c|c++|rust|go -v seed=NUMBER -f generate.awk
#
# Every POSIX awk must write the same bytes. So this uses neither rand() nor "for (key in array)",
# keeps each product below 2^53, and never draws twice in one expression.

BEGIN {
    UNITS = 32; STEPS = 24; TABLE = 64; ROUNDS = 500; MODULUS = 2147483647
    if (seed !~ /^[0-9]+$/ || seed + 0 < 1 || seed + 0 >= MODULUS)
        refuse("seed must be a whole number from 1 to " (MODULUS - 1))
    if (language == "c") speak_c()
    else if (language == "c++") speak_cxx()
    else if (language == "rust") speak_rust()
    else if (language == "go") speak_go()
    else refuse("language must be c, c++, rust or go")
    state = seed + 0
    for (number = 0; number < UNITS; number++)
        write_unit(sprintf("unit%02d", number))
    write_main()
}

function refuse(why) {
    print "generate.awk: " why | "cat >&2"
    exit 2
}

# A number from 0 to limit - 1, by Park and Miller's generator.
function draw(limit) {
    state = state * 48271 % MODULUS
    return state % limit
}

function start_file(name,    folder) {
    if (file != "")
        close(file)
    folder = file = "mixer/" name
    sub(/\/[^\/]*$/, "", folder)
    if (!(folder in made) && system("mkdir -p " folder) != 0)
        refuse("cannot make the folder " folder)
    made[folder] = 1
    depth = 0
}

# Write the lines of a phrase, with `value` for each @, indented by the braces that are open.
function say(phrase, value,    text, lines, count, i, margin, level) {
    text = phrases[phrase]
    gsub(/@/, value, text)
    count = split(text, lines, "\n")
    for (i = 1; i <= count; i++) {
        if (lines[i] ~ /^[}]/)
            depth--
        margin = ""
        for (level = 0; level < depth && lines[i] != ""; level++)
            margin = margin "\t"
        print margin lines[i] > file
        if (lines[i] ~ /[{]$/)
            depth++
    }
}

# Each statement can be undone, so the number stays well mixed and every branch is taken.
function write_statement(    kind) {
    kind = draw(4)
    if (kind == 0) say("multiply", 2 * draw(30000) + 3)
    else if (kind == 1) say("shift", draw(20) + 5)
    else if (kind == 2) say("flip", draw(1000000) + 1)
    else say("add", draw(1000000) + 1)
}

function write_block(    kind) {
    kind = draw(8)
    if (kind == 0) {
        say("loop", draw(5) + 2)
        say("look_up", draw(26))
        write_statement()
        say("end")
    } else if (kind == 1) {
        say("if", 2 ^ draw(16))
        write_statement()
        say("else")
        write_statement()
        say("end")
    } else {
        write_statement()
    }
}

function write_unit(name,    i, step) {
    start_file((unit_folders ? name "/" : "") name suffix)
    say("unit", name)
    say("table", TABLE)
    for (i = 0; i < TABLE; i++)
        say("entry", draw(1000000000))
    say("table_end")
    for (step = 0; step < STEPS; step++) {
        say("step", step)
        for (i = 0; i < 11; i++)
            write_block()
        say("step_end")
    }
    say("run", name)
    for (step = 0; step < STEPS; step++)
        say("call_step", step)
    say("run_end", name)
    units[++unit_count] = name
}

function for_each_unit(phrase,    i) {
    for (i = 1; i <= unit_count; i++)
        say(phrase, units[i])
}

function write_main() {
    if (shared_file != "") {
        start_file(shared_file)
        say("shared")
        for_each_unit("declare")
    }
    start_file("mixer" suffix)
    say("package")
    for_each_unit("import")
    say("main", ROUNDS)
    for_each_unit("call_unit")
    say("main_end")
}

# The statements that the four languages share; `stop` ends one.
function speak_statements(stop) {
    phrases["multiply"] = "x *= @" stop
    phrases["shift"] = "x ^= x >> @" stop
    phrases["flip"] = "x ^= @" stop
    phrases["add"] = "x += @" stop
    phrases["look_up"] = "x ^= table[(y >> @) % " TABLE "]" stop
    phrases["if"] = "if y & @ != 0 {"
    phrases["else"] = "} else {"
    phrases["end"] = "}"
    phrases["entry"] = "@,"
    phrases["call_step"] = "x = step@(x, y)" stop
    phrases["step_end"] = phrases["run_end"] = "return x" stop "\n}"
}

function speak_c() {
    suffix = ".c"; shared_file = "mixer.h"
    speak_statements(";")
    phrases["if"] = "if (y & @) {"
    phrases["loop"] = "for (int i = 0; i < @; i++) {"
    phrases["shared"] = "#pragma once\n#include <stdint.h>\n"
    phrases["declare"] = "uint32_t @(uint32_t x);"
    phrases["unit"] = "#include \"mixer.h\"\n"
    phrases["table"] = "static const uint32_t table[@] = {"
    phrases["table_end"] = "};"
    phrases["step"] = "\nstatic uint32_t step@(uint32_t x, uint32_t y)\n{"
    phrases["run"] = "\nuint32_t @(uint32_t x)\n{\nconst uint32_t y = x;"
    phrases["main"] = "#include \"mixer.h\"\n#include <stdio.h>\n\nint main(void)\n{\n" \
        "uint32_t x = 1;\nfor (uint32_t round = 0; round < @; round++) {\nx ^= round;"
    phrases["call_unit"] = "x = @(x);"
    phrases["main_end"] = "}\nprintf(\"%08lx\\n\", (unsigned long)x);\nreturn 0;\n}"
}

# C's functions, behind what C++ adds to an object file: virtual tables, template instances,
# anonymous namespaces and static constructors.
function speak_cxx() {
    speak_c()
    suffix = ".cpp"
    phrases["shared"] = phrases["shared"] "\nstruct Stage {\nvirtual ~Stage() = default;\n" \
        "virtual uint32_t run(uint32_t x) const = 0;\n};\n\n" \
        "template <uint32_t (*function)(uint32_t)> struct StageOf : Stage {\n" \
        "uint32_t run(uint32_t x) const override { return function(x); }\n};\n"
    phrases["declare"] = "extern const Stage &@;"
    phrases["unit"] = phrases["unit"] "\nnamespace {"
    phrases["run"] = "\nuint32_t all_steps(uint32_t x)\n{\nconst uint32_t y = x;"
    phrases["run_end"] = phrases["run_end"] "\n\nconst StageOf<all_steps> stage{};\n}\n\n" \
        "const Stage &@ = stage;"
    phrases["call_unit"] = "x = @.run(x);"
}

function speak_rust() {
    suffix = ".rs"
    speak_statements(";")
    phrases["multiply"] = "x = x.wrapping_mul(@);"
    phrases["add"] = "x = x.wrapping_add(@);"
    phrases["look_up"] = "x ^= TABLE[(y >> @) as usize % " TABLE "];"
    phrases["loop"] = "for _ in 0..@ {"
    phrases["unit"] = "#![allow(unused_variables)]\n"
    phrases["table"] = "static TABLE: [u32; @] = ["
    phrases["entry"] = "\t@,"
    phrases["table_end"] = "];"
    phrases["step"] = "\nfn step@(mut x: u32, y: u32) -> u32 {"
    phrases["run"] = "\npub fn run(mut x: u32) -> u32 {\nlet y = x;"
    phrases["import"] = "mod @;"
    phrases["main"] = "\nfn main() {\nlet mut x: u32 = 1;\nfor round in 0..@ {\nx ^= round;"
    phrases["call_unit"] = "x = @::run(x);"
    phrases["main_end"] = "}\nprintln!(\"{:08x}\", x);\n}"
}

# Each unit is a package of its own, so that the go command compiles several at once.
function speak_go() {
    suffix = ".go"; shared_file = "go.mod"; unit_folders = 1
    speak_statements("")
    phrases["loop"] = "for i := 0; i < @; i++ {"
    phrases["shared"] = "module mixer\n\ngo 1.18"
    phrases["unit"] = "package @\n"
    phrases["table"] = "var table = [@]uint32{"
    phrases["table_end"] = "}"
    phrases["step"] = "\nfunc step@(x, y uint32) uint32 {"
    phrases["run"] = "\nfunc Run(x uint32) uint32 {\ny := x"
    phrases["package"] = "package main\n\nimport \"fmt\""
    phrases["import"] = "import \"mixer/@\""
    phrases["main"] = "\nfunc main() {\nx := uint32(1)\n" \
        "for round := uint32(0); round < @; round++ {\nx ^= round"
    phrases["call_unit"] = "x = @.Run(x)"
    phrases["main_end"] = "}\nfmt.Printf(\"%08x\\n\", x)\n}"
}
