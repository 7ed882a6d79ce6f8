next(count::Int) = cuont + 1

const ENTRY = (next, (Int,))
