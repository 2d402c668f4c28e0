! Prints each sample's mean standardized genotype.
!   gfortran scores.f90 $(pkg-config --libs bedgram) -o scores && ./scores cohort.bed
program scores
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    integer(c_int) function bedgram_open(paths, count, matrix) bind(c)
      import
      type(c_ptr), intent(in) :: paths(*)
      integer(c_int64_t), value :: count
      type(c_ptr), intent(out) :: matrix
    end function

    integer(c_int) function bedgram_size(matrix, samples, variants) bind(c)
      import
      type(c_ptr), value :: matrix
      integer(c_int64_t), intent(out) :: samples, variants
    end function

    integer(c_int) function bedgram_scale(matrix, centers, scales) bind(c)
      import
      type(c_ptr), value :: matrix, centers, scales
    end function

    integer(c_int) function bedgram_multiply(matrix, transposed, operand, columns, operand_stride, &
                                             product, product_stride) bind(c)
      import
      type(c_ptr), value :: matrix
      integer(c_int), value :: transposed
      real(c_double), intent(in) :: operand(*)
      integer(c_int64_t), value :: columns, operand_stride, product_stride
      real(c_double), intent(out) :: product(*)
    end function

    subroutine bedgram_close(matrix) bind(c)
      import
      type(c_ptr), value :: matrix
    end subroutine
  end interface

  character(len=4096, kind=c_char), target :: path
  type(c_ptr) :: matrix
  integer(c_int64_t) :: samples, variants
  real(c_double), allocatable :: effects(:), means(:)

  call get_command_argument(1, path)
  path = trim(path) // c_null_char
  call check(bedgram_open([c_loc(path)], 1_c_int64_t, matrix))
  call check(bedgram_size(matrix, samples, variants))

  allocate (effects(variants), means(samples))
  effects = 1.0_c_double / variants
  call check(bedgram_scale(matrix, c_null_ptr, c_null_ptr))
  call check(bedgram_multiply(matrix, 0, effects, 1_c_int64_t, variants, means, samples))
  print '(f16.12)', means
  call bedgram_close(matrix)

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= 0) error stop 'bedgram returned a failure status'
  end subroutine

end program
