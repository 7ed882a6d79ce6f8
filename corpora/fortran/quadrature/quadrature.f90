! Integrate several functions by Simpson's rule, halving each interval until it is accurate.
module simpson
  use, intrinsic :: iso_fortran_env, only: real64
  implicit none

  abstract interface
    pure real(real64) function integrand(x)
      import :: real64
      real(real64), intent(in) :: x
    end function integrand
  end interface

  type :: problem
    character(len=16) :: name
    procedure(integrand), pointer, nopass :: f
    real(real64) :: low, high
  end type problem

contains

  pure real(real64) function panel(f, a, b)
    procedure(integrand) :: f
    real(real64), intent(in) :: a, b
    panel = (b - a) / 6 * (f(a) + 4 * f((a + b) / 2) + f(b))
  end function panel

  pure recursive function integrate(f, a, b, tolerance) result(area)
    procedure(integrand) :: f
    real(real64), intent(in) :: a, b, tolerance
    real(real64) :: area, middle

    middle = (a + b) / 2
    area = panel(f, a, middle) + panel(f, middle, b)
    if (abs(area - panel(f, a, b)) > 15 * tolerance) then
      area = integrate(f, a, middle, tolerance / 2) + integrate(f, middle, b, tolerance / 2)
    end if
  end function integrate

  pure real(real64) function bell(x)
    real(real64), intent(in) :: x
    bell = exp(-x**2)
  end function bell

  pure real(real64) function witch(x)
    real(real64), intent(in) :: x
    witch = 4 / (1 + x**2)
  end function witch
end module simpson

program quadrature
  use simpson
  implicit none
  type(problem) :: problems(2)
  integer :: i

  problems(1) = problem('exp(-x^2)', bell, -6.0_real64, 6.0_real64)
  problems(2) = problem('4 / (1 + x^2)', witch, 0.0_real64, 1.0_real64)
  do i = 1, size(problems)
    associate (p => problems(i))
      print '(a, f13.9)', 'integral of ' // trim(p%name) // ':', &
        integrate(p%f, p%low, p%high, 1.0e-11_real64)
    end associate
  end do
end program quadrature
