//! Smooth a series of readings with a moving average over a generic ring buffer.
const std = @import("std");

fn Ring(comptime T: type, comptime capacity: usize) type {
    return struct {
        items: [capacity]T = undefined,
        pushed: usize = 0,

        const Self = @This();

        /// Add an item, in place of the oldest if the ring is full.
        fn push(self: *Self, item: T) void {
            self.items[self.pushed % capacity] = item;
            self.pushed += 1;
        }

        fn held(self: *const Self) []const T {
            return self.items[0..@min(self.pushed, capacity)];
        }
    };
}

const Spread = struct {
    mean: f64,
    deviation: f64,

    fn of(values: []const f64) Spread {
        const count: f64 = @floatFromInt(values.len);
        var sum: f64 = 0;
        for (values) |value| sum += value;
        const mean = sum / count;
        var squares: f64 = 0;
        for (values) |value| squares += (value - mean) * (value - mean);
        return .{ .mean = mean, .deviation = @sqrt(squares / count) };
    }
};

pub fn main() !void {
    var ring: Ring(f64, 3) = .{};
    var fields = std.mem.tokenizeAny(u8, "120, 135, 128, 190, 131, 127", ", ");
    while (fields.next()) |field| {
        ring.push(@floatFromInt(try std.fmt.parseInt(i32, field, 10)));
        const spread = Spread.of(ring.held());
        std.debug.print("{s}: {d:.2} +/- {d:.2}\n", .{ field, spread.mean, spread.deviation });
    }
}
