(* Write a tree of values as JSON, and search it by path. *)

type value =
  | Null
  | Number of float
  | Text of string
  | Items of value list
  | Fields of (string * value) list

exception Missing of string

let sequence buffer opening closing write_item items =
  Buffer.add_char buffer opening;
  List.iteri
    (fun index item ->
      if index > 0 then Buffer.add_string buffer ", ";
      write_item item)
    items;
  Buffer.add_char buffer closing

let rec write buffer = function
  | Null -> Buffer.add_string buffer "null"
  | Number number -> Printf.bprintf buffer "%.6g" number
  | Text text -> Printf.bprintf buffer "%S" text
  | Items items -> sequence buffer '[' ']' (write buffer) items
  | Fields fields ->
      let write_field (key, value) = Printf.bprintf buffer "%S: %a" key write value in
      sequence buffer '{' '}' write_field fields

let step value key =
  let found =
    match (value, int_of_string_opt key) with
    | Fields fields, _ -> List.assoc_opt key fields
    | Items items, Some index when index >= 0 -> List.nth_opt items index
    | _ -> None
  in
  match found with Some inner -> inner | None -> raise (Missing key)

let () =
  let roots = List.init 3 (fun n -> Number (sqrt (float_of_int (n + 2)))) in
  let tree = Fields [ ("title", Text "square roots"); ("of", Items roots); ("note", Null) ] in
  let buffer = Buffer.create 80 in
  [ "title"; "of"; "of.1"; "of.7" ]
  |> List.iter (fun path ->
         match List.fold_left step tree (String.split_on_char '.' path) with
         | value -> Printf.bprintf buffer "%s = %a\n" path write value
         | exception Missing key -> Printf.bprintf buffer "%s: nothing at %s\n" path key);
  Buffer.output_buffer stdout buffer
