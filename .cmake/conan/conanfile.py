"""The Conan 2 recipe for graft's headers: `conan create .cmake/conan`.

The package holds what `cmake --install` writes, so `find_package(graft)` gives the same targets
with and without Conan.
"""

import re
from pathlib import Path
from typing import Any, ClassVar

from conan import ConanFile
from conan.errors import ConanInvalidConfiguration
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout
from conan.tools.files import copy, load

required_conan_version = ">=2.1"

BOOST = "boost/[>=1.74]"
FLATBUFFERS = "flatbuffers/[>=2]"
JSON = "nlohmann_json/[>=3.10 <4]"
# ConanCenter numbers these two by the Vulkan SDK, whose 1.3.239 has glslang 12.
VULKAN = "vulkan-loader/[>=1.3.239 <2]"
GLSLANG = "glslang/[>=1.3.239 <2]"

REQUIREMENTS = {
    "engine": (BOOST,),
    "pt2": (BOOST, JSON),
    "circle": (BOOST, FLATBUFFERS),
    "vulkan_runtime": (FLATBUFFERS, VULKAN),
    "vulkan": (BOOST, FLATBUFFERS, VULKAN, GLSLANG),
}
"""For each component that has an option. `tensor` needs only Boost, so it comes with the engine."""


class Graft(ConanFile):
    name = "graft"
    description = "Graph rewriting with compile-time patterns, and a tensor compiler built on it"
    package_type = "header-library"
    settings: ClassVar[Any] = ("os", "arch", "compiler", "build_type")
    options: ClassVar[Any] = {f"with_{name}": [True, False] for name in REQUIREMENTS}
    default_options: ClassVar[Any] = {f"with_{name}": name == "engine" for name in REQUIREMENTS}

    @property
    def checkout(self) -> Path:
        return Path(self.recipe_folder).parents[1]

    @property
    def components(self) -> list[str]:
        return [name for name in REQUIREMENTS if self.options.get_safe(f"with_{name}")]

    def set_version(self) -> None:
        project = load(self, self.checkout / "CMakeLists.txt")
        (self.version,) = re.findall(r"project\(graft VERSION (\S+)", project)

    def export_sources(self) -> None:
        target = Path(self.export_sources_folder)
        copy(self, "CMakeLists.txt", self.recipe_folder, target)
        for pattern in ("CMakeLists.txt", ".cmake/*.cmake", "include/*"):
            copy(self, pattern, self.checkout, target / "graft", excludes=("build*", ".cmake/conan"))

    def requirements(self) -> None:
        for reference in sorted({each for name in self.components for each in REQUIREMENTS[name]}):
            self.requires(reference, transitive_headers=True, transitive_libs=True)

    def validate(self) -> None:
        check_min_cppstd(self, 20)
        if not self.components:
            raise ConanInvalidConfiguration("turn on at least one of graft's with_ options")

    def package_id(self) -> None:
        # The options stay, since they choose the targets that the package declares.
        self.info.settings.clear()
        self.info.requires.clear()

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        tensor = ["tensor"] if self.components != ["vulkan_runtime"] else []
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables["GRAFT_COMPONENTS"] = ";".join([*self.components, *tensor])
        toolchain.generate()
        CMakeDeps(self).generate()

    def build(self) -> None:
        CMake(self).configure()

    def package(self) -> None:
        CMake(self).install()

    def package_info(self) -> None:
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
        self.cpp_info.builddirs = ["share/cmake/graft"]
        self.cpp_info.set_property("cmake_find_mode", "none")  # It has its own package files.
