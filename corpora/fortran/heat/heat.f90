! Cool a rod by implicit time steps, and compare the result with the exact solution.
module tridiagonal
  use, intrinsic :: iso_fortran_env, only: real64
  implicit none
  private
  public :: band_matrix

  type :: band_matrix
    real(real64) :: below, diagonal, above
  contains
    procedure :: solve
  end type band_matrix

contains

  ! The Thomas algorithm: eliminate forwards, then substitute backwards.
  pure function solve(self, right) result(x)
    class(band_matrix), intent(in) :: self
    real(real64), intent(in) :: right(:)
    real(real64) :: x(size(right)), ratio(size(right)), pivot
    integer :: i

    ratio(1) = self%above / self%diagonal
    x(1) = right(1) / self%diagonal
    do i = 2, size(right)
      pivot = self%diagonal - self%below * ratio(i - 1)
      ratio(i) = self%above / pivot
      x(i) = (right(i) - self%below * x(i - 1)) / pivot
    end do
    do i = size(right) - 1, 1, -1
      x(i) = x(i) - ratio(i) * x(i + 1)
    end do
  end function solve
end module tridiagonal

program heat
  use, intrinsic :: iso_fortran_env, only: real64
  use tridiagonal, only: band_matrix
  implicit none
  integer, parameter :: points = 49
  real(real64), parameter :: pi = acos(-1.0_real64), dx = 1.0_real64 / (points + 1)
  real(real64), parameter :: dt = 1.0e-4_real64, r = dt / dx**2
  type(band_matrix), parameter :: step_matrix = band_matrix(-r, 1 + 2 * r, -r)
  real(real64), allocatable :: initial(:), rod(:)
  integer :: i, step

  initial = [(sin(pi * i * dx), i = 1, points)]
  rod = initial
  do step = 1, 1000
    rod = step_matrix%solve(rod)
    if (mod(step, 250) /= 0) cycle
    print '(a, f5.3, a, es8.2, 1x, a)', 't = ', step * dt, ', error ', &
      maxval(abs(rod - initial * exp(-pi**2 * step * dt))), repeat('#', nint(20 * maxval(rod)))
  end do
end program heat
