let size = function
  | Some n -> n
