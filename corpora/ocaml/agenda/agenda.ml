(* Order tasks by their deadlines, with a pairing heap made by a functor. *)

module Heap (Item : Set.OrderedType) = struct
  type t = Empty | Node of Item.t * t list

  let merge a b =
    match (a, b) with
    | Empty, heap | heap, Empty -> heap
    | Node (x, xs), Node (y, ys) ->
        if Item.compare x y <= 0 then Node (x, b :: xs) else Node (y, a :: ys)

  let add heap item = merge heap (Node (item, []))

  let rec merge_pairs = function
    | [] -> Empty
    | [ heap ] -> heap
    | a :: b :: rest -> merge (merge a b) (merge_pairs rest)

  let pop = function
    | Empty -> None
    | Node (least, children) -> Some (least, merge_pairs children)
end

type task = { name : string; hours : float; deadline : float }

module Tasks = Heap (struct
  type t = task

  let compare a b = Float.compare a.deadline b.deadline
end)

let parse line =
  Scanf.sscanf line "%s %f by %f" (fun name hours deadline -> { name; hours; deadline })

let work clock task =
  let finish = clock +. task.hours in
  let late = finish -. task.deadline in
  Printf.printf "%-8s ends at %5.2f%s\n" (String.capitalize_ascii task.name) finish
    (if late > 0. then Printf.sprintf ", %.2f late" late else "");
  finish

let () =
  [ "paint 3.5 by 17"; "sand 1.25 by 11"; "varnish 2 by 17.5"; "prime 2.5 by 12.5" ]
  |> List.map parse
  |> List.fold_left Tasks.add Tasks.Empty
  |> Seq.unfold Tasks.pop |> Seq.fold_left work 9.
  |> Printf.printf "Done at %.2f\n"
