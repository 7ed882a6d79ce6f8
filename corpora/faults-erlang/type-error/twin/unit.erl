-module(unit).
-export([next/1]).

next(Count) -> {Count, 1 + 2}.
