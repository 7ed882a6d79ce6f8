-module(unit).
-export([next/1]).

next(Count) -> Cuont + 1.
