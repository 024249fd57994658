"""Builds and runs small programs on the components that the package was made with."""

from conan import ConanFile
from conan.tools.build import can_run
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout


class GraftTest(ConanFile):
    settings = ("os", "arch", "compiler", "build_type")

    def requirements(self) -> None:
        self.requires(self.tested_reference_str)

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        options = self.dependencies["graft"].options.items()
        parts = [name.removeprefix("with_") for name, value in options if value == "True"]
        toolchain = CMakeToolchain(self)
        toolchain.user_presets_path = False
        toolchain.cache_variables["PARTS"] = ";".join(parts)
        toolchain.generate()
        CMakeDeps(self).generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def test(self) -> None:
        if can_run(self):
            self.run("ctest --output-on-failure --no-tests=error", env="conanrun")
