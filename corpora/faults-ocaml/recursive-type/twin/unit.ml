let apply f = f 1
