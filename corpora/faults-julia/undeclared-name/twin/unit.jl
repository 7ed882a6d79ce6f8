next(count::Int) = count + 1

const ENTRY = (next, (Int,))
