#!/usr/bin/env bash
# Runs the node that unpack.sh has prepared in this script's folder, with JAVA_OPTS and these arguments.
set -euf -o pipefail
folder=$(cd "$(dirname "$0")" && pwd)
read -r -d '' -a options <<<"${JAVA_OPTS:-}" || true

# Only the packed jar honours loader.path.
if [[ -n ${!LOADER_*} || "${JAVA_OPTS:-} ${JDK_JAVA_OPTIONS:-} ${JAVA_TOOL_OPTIONS:-}" == *-Dloader.* ]]; then
  exec java "${options[@]}" -jar "$folder/baton.jar" "$@"
fi
exec java -XX:SharedArchiveFile="$folder/unpacked/classes.jsa" "${options[@]}" -jar "$folder/unpacked/baton.jar" "$@"
