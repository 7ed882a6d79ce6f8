# Swing a pendulum by the classical Runge-Kutta method, and watch its energy.

const GRAVITY = 9.81

struct State{T<:AbstractFloat}
    angle::T
    speed::T
end

Base.:+(a::State, b::State) = State(a.angle + b.angle, a.speed + b.speed)
Base.:*(factor::Real, state::State) = State(factor * state.angle, factor * state.speed)

slope(state::State)::State = State(state.speed, -GRAVITY * sin(state.angle))
energy(state::State)::Float64 = state.speed^2 / 2 + GRAVITY * (1 - cos(state.angle))

function advance(state::State{T}, dt::T)::State{T} where {T}
    first = slope(state)
    second = slope(state + dt / 2 * first)
    third = slope(state + dt / 2 * second)
    fourth = slope(state + dt * third)
    return state + dt / 6 * (first + 2 * second + 2 * third + fourth)
end

"Every state from `start` on, in a newly allocated vector."
function trajectory(start::State{T}, dt::T, steps::Int)::Vector{State{T}} where {T}
    states = Vector{State{T}}(undef, steps + 1)
    states[1] = start
    for step in 1:steps
        states[step+1] = advance(states[step], dt)
    end
    return states
end

function main()::Nothing
    for dt in (0.1, 0.01)
        states = trajectory(State(1.0, 0.0), dt, round(Int, 10 / dt))
        drift = abs(energy(states[end]) - energy(states[1]))
        println("step ", rpad(dt, 5), ": the energy drifts by ", round(drift; sigdigits=3))
    end
end

# The method whose compiled code is measured.
const ENTRY = (trajectory, (State{Float64}, Float64, Int))

if abspath(PROGRAM_FILE) == @__FILE__
    main()
end
