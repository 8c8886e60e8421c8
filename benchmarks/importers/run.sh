#!/usr/bin/env bash
# Check an output directory's 3D files with the Khronos validator and with Blender.
# It needs Node, npm, and Debian's blender and python3-numpy. Usage: run.sh DIR
set -euo pipefail
script_directory=$(cd "$(dirname "$0")" && pwd)
output_directory=$(cd "$1" && pwd)
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT

npm install --silent --prefix "$temporary_directory" gltf-validator
NODE_PATH="$temporary_directory/node_modules" node "$script_directory/validate.cjs" "$output_directory"/*.glb
# Blender takes the first Python on the PATH for its own.
PATH="/usr/bin:$PATH" blender --background --factory-startup --python-exit-code 1 --python "$script_directory/in_blender.py" -- "$output_directory" |
  grep '^Blender:'
