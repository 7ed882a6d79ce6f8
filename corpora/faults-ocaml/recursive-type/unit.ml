let apply f = f f
