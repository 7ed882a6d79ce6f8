%% A process that keeps accounts, and a client that moves money between them.
-module(bank).
-export([main/0]).

-record(account, {balance = 0.0 :: float(), entries = 0 :: non_neg_integer()}).

-type accounts() :: #{string() => #account{}}.
-type request() :: {deposit, string(), float()} | {transfer, string(), string(), float()}.

-spec main() -> ok.
main() ->
    Bank = spawn_link(fun() -> serve(#{}) end),
    Requests = [{deposit, "rent", 900.0},
                {deposit, "savings", 250.5},
                {transfer, "rent", "savings", 120.25},
                {transfer, "holiday", "rent", 40.0}],
    [io:format("~p: ~p~n", [Request, call(Bank, Request)]) || Request <- Requests],
    lists:foreach(fun show/1, lists:sort(maps:to_list(call(Bank, close)))).

-spec show({string(), #account{}}) -> ok.
show({Name, #account{balance = Balance, entries = Entries}}) ->
    io:format("~-8s ~8.2f after ~b entries~n", [string:titlecase(Name), Balance, Entries]).

-spec call(pid(), request() | close) -> term().
call(Bank, Request) ->
    Tag = make_ref(),
    Bank ! {self(), Tag, Request},
    receive {Tag, Reply} -> Reply after 5000 -> error(timeout) end.

-spec serve(accounts()) -> term().
serve(Accounts) ->
    receive
        {Client, Tag, close} ->
            Client ! {Tag, Accounts};
        {Client, Tag, Request} ->
            {Reply, Next} = handle(Request, Accounts),
            Client ! {Tag, Reply},
            serve(Next)
    end.

-spec handle(request(), accounts()) -> {ok | refused, accounts()}.
handle({deposit, Name, Amount}, Accounts) ->
    {ok, post(Name, Amount, Accounts)};
handle({transfer, From, To, Amount}, Accounts) ->
    case Accounts of
        #{From := #account{balance = Balance}} when Balance >= Amount ->
            {ok, post(To, Amount, post(From, -Amount, Accounts))};
        _ ->
            {refused, Accounts}
    end.

-spec post(string(), float(), accounts()) -> accounts().
post(Name, Amount, Accounts) ->
    #account{balance = Balance, entries = Entries} = maps:get(Name, Accounts, #account{}),
    Accounts#{Name => #account{balance = Balance + Amount, entries = Entries + 1}}.
