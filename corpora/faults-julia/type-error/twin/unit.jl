next(count::Int) = (count + 1)::Int

const ENTRY = (next, (Int,))
