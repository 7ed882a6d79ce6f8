//! Evaluate postfix expressions on a stack, with tagged unions and error sets.
const std = @import("std");

const Operator = enum { add, sub, mul, div, hypot };

const Token = union(enum) {
    number: f64,
    operator: Operator,

    fn parse(word: []const u8) !Token {
        if (std.meta.stringToEnum(Operator, word)) |operator| return .{ .operator = operator };
        return .{ .number = @floatFromInt(try std.fmt.parseInt(i32, word, 10)) };
    }
};

fn apply(operator: Operator, left: f64, right: f64) error{DivisionByZero}!f64 {
    return switch (operator) {
        .add => left + right,
        .sub => left - right,
        .mul => left * right,
        .div => if (right == 0) error.DivisionByZero else left / right,
        .hypot => @sqrt(left * left + right * right),
    };
}

fn evaluate(allocator: std.mem.Allocator, line: []const u8) !f64 {
    var stack: std.ArrayList(f64) = .empty;
    defer stack.deinit(allocator);

    var words = std.mem.tokenizeScalar(u8, line, ' ');
    while (words.next()) |word| switch (try Token.parse(word)) {
        .number => |number| try stack.append(allocator, number),
        .operator => |operator| {
            const right = stack.pop() orelse return error.MissingOperand;
            const left = stack.pop() orelse return error.MissingOperand;
            try stack.append(allocator, try apply(operator, left, right));
        },
    };
    return if (stack.items.len == 1) stack.items[0] else error.MissingOperator;
}

pub fn main() void {
    var memory: [1024]u8 = undefined;
    var pool = std.heap.FixedBufferAllocator.init(&memory);
    for ([_][]const u8{ "3 4 hypot 2 mul", "22 7 div 3 sub", "1 0 div", "5 add" }) |line| {
        if (evaluate(pool.allocator(), line)) |value| {
            std.debug.print("{s} = {d:.5}\n", .{ line, value });
        } else |fault| {
            std.debug.print("{s}: {s}\n", .{ line, @errorName(fault) });
        }
    }
}
