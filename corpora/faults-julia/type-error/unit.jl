next(count::Int) = (count + 1)::String

const ENTRY = (next, (Int,))
