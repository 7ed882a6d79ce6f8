# Score how well two sequences align, by the Needleman-Wunsch recurrence.

struct Scoring{T<:Real}
    match::T
    mismatch::T
    gap::T
end

pair_score(scoring::Scoring{T}, a::UInt8, b::UInt8) where {T} =
    (a == b ? scoring.match : scoring.mismatch)::T

"The best score for each two prefixes of `left` and `right`, in a newly allocated matrix."
function score_table(scoring::Scoring{T}, left::String, right::String)::Matrix{T} where {T}
    rows, columns = ncodeunits(left), ncodeunits(right)
    table = Matrix{T}(undef, rows + 1, columns + 1)
    for j in 0:columns, i in 0:rows
        table[i+1, j+1] = if i == 0 || j == 0
            (i + j) * scoring.gap
        else
            paired = table[i, j] + pair_score(scoring, codeunit(left, i), codeunit(right, j))
            max(paired, table[i, j+1] + scoring.gap, table[i+1, j] + scoring.gap)
        end
    end
    return table
end

function main()::Nothing
    scoring = Scoring(1.0, -0.75, -1.25)
    wanted = "GATTACA"
    candidates = uppercase.(["gcatgcu", "gattaca", "gataca", "ttac"])
    scores = [last(score_table(scoring, wanted, candidate)) for candidate in candidates]
    for index in sortperm(scores; rev=true)
        println(rpad(candidates[index], 8), lpad(scores[index], 6))
    end
end

# The method whose compiled code is measured.
const ENTRY = (score_table, (Scoring{Float64}, String, String))

if abspath(PROGRAM_FILE) == @__FILE__
    main()
end
