let size = function
  | Some n -> n
  | None -> 0
