#!/usr/bin/env bash
# Unpacks FOLDER/baton.jar into FOLDER/unpacked, and archives the classes that a start loads.
# The archive fits only the Java that has made it. Another ignores it, and starts more slowly.
set -euo pipefail
folder=$(cd "${1:?Usage: unpack.sh FOLDER}" && pwd)
java -Djarmode=tools -jar "$folder/baton.jar" extract --force --destination "$folder/unpacked"

# This node ends before it listens or connects. It sees none of your settings.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
env -i PATH="$PATH" java -XX:ArchiveClassesAtExit="$folder/unpacked/classes.jsa" -Xlog:cds=off \
  -Dspring.context.exit=onRefresh -jar "$folder/unpacked/baton.jar" --baton.topics.training.handler=log:training
