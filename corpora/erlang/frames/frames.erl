%% Pack sensor readings into checksummed binary frames, and read them back.
-module(frames).
-export([main/0]).

-define(MAGIC, 16#A5).

-record(reading, {sensor :: binary(), values :: [float()]}).

-spec main() -> ok.
main() ->
    Wave = [math:sin(Step / 4) || Step <- lists:seq(0, 12)],
    Good = encode(#reading{sensor = <<"tide">>, values = Wave}),
    Other = encode(#reading{sensor = <<"wind">>, values = [3.5, 7.25, 4.0]}),
    Stream = iolist_to_binary([Good, corrupt(Other), Other, <<?MAGIC>>]),
    lists:foreach(fun(Frame) -> io:format("~s~n", [describe(Frame)]) end, decode(Stream)).

-spec encode(#reading{}) -> binary().
encode(#reading{sensor = Sensor, values = Values}) ->
    Packed = << <<Value:64/float>> || Value <- Values >>,
    Body = <<(byte_size(Sensor)), Sensor/binary, Packed/binary>>,
    <<?MAGIC, (byte_size(Body)):16, (erlang:crc32(Body)):32, Body/binary>>.

-spec corrupt(binary()) -> binary().
corrupt(<<Head:10/binary, Byte, Tail/binary>>) ->
    <<Head/binary, (Byte bxor 1), Tail/binary>>.

-spec decode(binary()) -> [#reading{} | {error, atom()}].
decode(<<>>) ->
    [];
decode(<<?MAGIC, Size:16, Sum:32, Body:Size/binary, Rest/binary>>) ->
    case {erlang:crc32(Body), Body} of
        {Sum, <<Length, Sensor:Length/binary, Packed/binary>>} ->
            [#reading{sensor = Sensor, values = [V || <<V:64/float>> <= Packed]} | decode(Rest)];
        _ ->
            [{error, bad_checksum} | decode(Rest)]
    end;
decode(_) ->
    [{error, truncated}].

-spec describe(#reading{} | {error, atom()}) -> iodata().
describe({error, Reason}) ->
    ["dropped: ", atom_to_list(Reason)];
describe(#reading{sensor = Sensor, values = Values}) ->
    Mean = lists:sum(Values) / length(Values),
    io_lib:format("~s: mean ~.3f, peak ~.3f", [string:uppercase(Sensor), Mean, lists:max(Values)]).
