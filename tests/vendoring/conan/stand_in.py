"""Packages the system's headers of one library under its ConanCenter name.

CMake then meets the files that Conan generates for a requirement, as it would for a real one.
"""

from pathlib import Path

from conan import ConanFile

LIBRARIES = {
    "boost": ("boost", "Boost", "Boost::headers"),
    "flatbuffers": ("flatbuffers", "flatbuffers", "flatbuffers::flatbuffers"),
    "nlohmann_json": ("nlohmann", "nlohmann_json", "nlohmann_json::nlohmann_json"),
}
"""The folder of headers, the CMake package and its target."""


class StandIn(ConanFile):
    package_type = "header-library"

    def package(self):
        folder, _, _ = LIBRARIES[self.name]
        include = Path(self.package_folder, "include")
        include.mkdir()
        (include / folder).symlink_to(Path("/usr/include", folder))

    def package_info(self):
        _, package, target = LIBRARIES[self.name]
        self.cpp_info.set_property("cmake_file_name", package)
        self.cpp_info.set_property("cmake_target_name", target)
