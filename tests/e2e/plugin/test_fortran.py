"""gfortran's programs get probes, under the names of their source."""
import unittest

from harness import PLUGIN, Case, arcs_of, calls_of, plugin_args
from outputs.test_gprof import flat_calls

MODULE = """
    module geometry
      implicit none
      type :: box
        real :: sides(2)
      contains
        procedure :: area
      end type
    contains
      real function area(b)
        class(box), intent(in) :: b
        area = product(b%sides)
      end function
      recursive integer function fib(n) result(f)
        integer, intent(in) :: n
        f = n
        if (n > 1) f = fib(n - 1) + fib(n - 2)
      end function
      subroutine grow(x)
        real :: x
        call step
        call step
      contains
        subroutine step
          x = x + 1
        end subroutine
      end subroutine
      subroutine for_c() bind(c, name="c_name")
      end subroutine
    end module

    subroutine Legacy(x)
      real :: x
      x = x * 2
    end subroutine
"""

PROGRAM = """
    program demo
      use geometry
      type(box) :: b
      real :: x = 0
      integer :: i
      b%sides = [2, 3]
      do i = 1, 3
        call grow(x)
      end do
      do i = 1, 4
        call step
      end do
      call for_c
      print "(3(I0, 1X))", int(b%area()), fib(5), int(x)
    contains
      subroutine step
        call legacy(x)
      end subroutine
    end program
"""

ARCS = {"main>demo": 1, "demo>geometry::grow": 3, "geometry::grow>geometry::grow::step": 6,
        "demo>demo::step": 4, "demo::step>legacy": 4, "demo>geometry::for_c": 1,
        "demo>geometry::area": 1, "demo>geometry::fib": 1, "geometry::fib>geometry::fib": 14}


class Fortran(Case):
    def build(self, *flags, sources=(MODULE, PROGRAM)):
        files = [self.write(f"part{i}.f90", text) for i, text in enumerate(sources)]
        built = self.execute("gfortran", *flags, *files, "-o", "prog")
        self.assertEqual(built.stderr, "")

    def run_probed(self, *flags, **options):
        self.build(PLUGIN, *flags, **options)
        output = self.record().stdout
        self.assertTrue(self.report()["complete"])
        return output

    def test_modules_contained_procedures_and_the_main_program(self):
        exact = plugin_args("before-inlining")
        for flags in (["-O0"], ["-O2", *exact], ["-O2", "-flto", "-g", *exact]):
            with self.subTest(flags):
                self.assertEqual(self.run_probed(*flags).split(), ["6", "5", "96"])
                self.assertEqual(arcs_of(self.report()), ARCS)

    def test_calls_across_files_when_optimised(self):
        self.run_probed("-O2")
        calls = calls_of(self.report())
        self.assertEqual((calls["geometry::grow"], calls["legacy"]), (3, 4))

    def test_counts_are_those_of_gprof(self):
        self.build("-O0", "-pg")
        self.execute("./prog")
        theirs = flat_calls(self.execute("gprof", "-b", "-p", "prog").stdout)
        self.run_probed("-O0")
        ours = flat_calls(self.ctrace("report", "-b", "-p").stdout)
        # gprof prints symbols. It takes contained procedures for part of their neighbours, which
        # spoils the counts of those and of their callees.
        for symbol, name in (("MAIN__", "demo"), ("__geometry_MOD_area", "geometry::area"),
                             ("__geometry_MOD_fib", "geometry::fib"),
                             ("__geometry_MOD_grow", "geometry::grow")):
            self.assertEqual(ours[name], theirs[symbol], name)

    def test_a_module_can_be_chosen(self):
        self.run_probed(*plugin_args("include=geometry::*", "exclude=*::step,*::fib"))
        self.assertEqual(calls_of(self.report()),
                         {"geometry::grow": 3, "geometry::area": 1, "geometry::for_c": 1})

    def test_entries_and_openmp_bodies(self):
        self.run_probed("-fopenmp", sources=["""
            module work
            contains
              subroutine leaf
              end subroutine
              subroutine spread_out
                !$omp parallel num_threads(3)
                call leaf
                !$omp end parallel
              end subroutine
            end module
            subroutine front
              use work
              call leaf
            entry side
              call leaf
            end subroutine
            program demo
              use work
              call front
              call side
              call spread_out
            end program
        """])
        body = "work::spread_out._omp_fn.0"
        self.assertEqual(arcs_of(self.report()), {
            "main>demo": 1, "demo>front": 1, "demo>side": 1, "front>work::leaf": 2,
            "side>work::leaf": 1, "demo>work::spread_out": 1, f"work::spread_out>{body}": 1,
            f"{body}>work::leaf": 3})


if __name__ == "__main__":
    unittest.main()
