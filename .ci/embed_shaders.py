"""Writes the GLSL files of include/graft/vulkan/shaders/ into embedded.hpp, or checks that it holds them.

A file declares what its kernel must define for it, in lines that are left out of the shader:

    // @param NAME OTHER: What they are.
    // @optional NAME: One that is needed only under some flag.
    // @uses window: The files whose parameters and macros it may name too.

A name in capitals that is neither declared nor defined is an error, since `#if` would read it as 0.
"""

import argparse
import re
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "include" / "graft" / "vulkan" / "shaders"
DECLARATION = re.compile(r"^// @(param|optional|uses) ([\w ]+)(?::.*)?\n", re.MULTILINE)

HEAD = """\
// Generated from the files of this folder by .ci/embed_shaders.py: do not edit.
#pragma once
#include <graft/support/version.hpp>

#include <span>
#include <string_view>

// clang-format off
namespace graft::inline v0::vulkan::detail::shaders {

struct file {
  std::string_view name;
  /// The macros and functions that a kernel must define for it.
  std::span<const std::string_view> parameters;
  std::string_view text;
};
"""


def declared(text: str, *kinds: str) -> list[str]:
    return [name for kind, names in DECLARATION.findall(text) if kind in kinds for name in names.split()]


def provided(name: str, files: dict[str, str]) -> set[str]:
    text = files[name]
    own = {*declared(text, "param", "optional"), *re.findall(r"^#define (\w+)", text, re.MULTILINE)}
    return own.union(*(provided(other, files) for other in declared(text, "uses")))


def embed(name: str, files: dict[str, str]) -> str:
    text = files[name]
    used = set(re.findall(r"\b[A-Z][A-Z0-9_]*\b", re.sub(r"//.*", "", text)))
    if unknown := used - provided(name, files) - provided("prelude", files):
        raise SystemExit(f"{name}.glsl does not declare {', '.join(sorted(unknown))}")
    names = ", ".join(f'"{parameter}"' for parameter in declared(text, "param"))
    listed = f"inline constexpr std::string_view {name}_parameters[]{{{names}}};\n" if names else ""
    parameters = f"{name}_parameters" if names else "{}"
    body = DECLARATION.sub("", text)
    if name.endswith("_functions"):  # Most shaders hold these, and the compiler reads comments slowly.
        body = re.sub(r"^(//.*)?\n", "", body, flags=re.MULTILINE)
    return f'{listed}inline constexpr file {name}{{"{name}.glsl", {parameters}, R"glsl(\n{body})glsl"}};\n'


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the header is stale")
    files = {path.stem: path.read_text() for path in sorted(FOLDER.glob("*.glsl"))}
    text = "\n".join([HEAD, *(embed(name, files) for name in files), "}\n// clang-format on\n"])
    header = FOLDER / "embedded.hpp"
    if not parser.parse_args().check:
        header.write_text(text)
    elif header.read_text() != text:
        print(f"{header} is stale: run python3 .ci/embed_shaders.py", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
