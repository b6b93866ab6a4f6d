# shellcheck shell=bash
# Runs Jazzer on Baton's own parsers, for a bounded time. See docs/fuzzing.md. Keep to bash 3.2.

fuzz_jazzer=0.30.0
fuzz_work=target/fuzz

# Sets "fuzz_seconds" and "fuzz_targets".
read_fuzz_options() {
  local all='keys bodies packs properties notices values'
  fuzz_seconds=60
  fuzz_targets=''
  while [ $# -gt 0 ]; do
    if [ "$1" = --seconds ]; then
      [[ ${2:-} =~ ^[1-9][0-9]{0,4}$ ]] || fail "--seconds needs a whole number from 1 to 99999."
      fuzz_seconds=$2
      shift
    elif [[ $1 =~ ^(${all// /|})$ ]]; then
      fuzz_targets+=" $1"
    else
      fail "./baton fuzz has no target $1. It has: $all."
    fi
    shift
  done
  fuzz_targets=${fuzz_targets:-$all}
}

# Jazzer is no dependency in pom.xml, so that nothing but this command downloads it.
build_fuzzer() {
  local jar
  say "Building the fuzz targets"
  for jar in jazzer jazzer-api; do
    [ -f "$fuzz_work/$fuzz_jazzer/$jar-$fuzz_jazzer.jar" ] ||
      mvn -B -q dependency:copy "-Dartifact=com.code-intelligence:$jar:$fuzz_jazzer" \
        "-DoutputDirectory=$fuzz_work/$fuzz_jazzer" >&2 || fail "Jazzer could not be fetched."
  done
  mvn -B -q test-compile dependency:build-classpath "-Dmdep.outputFile=$fuzz_work/classpath" >&2 ||
    fail "The fuzz targets could not be built."
}

# Jazzer's own detectors steer inputs toward hosts, files and commands. All of them are turned off.
jazzer_detectors() {
  printf 'com.code_intelligence.jazzer.sanitizers.%s:' BigDecimal ClojureLangHooks Deserialization \
    ExpressionLanguageInjection FilePathTraversal LdapInjection NamingContextLookup \
    OsCommandInjection ReflectiveCall RegexInjection RegexRoadblocks ScriptEngineInjection \
    ServerSideRequestForgery SqlInjection TemplateInjection UnsafeSanitizer XPathInjection \
    XmlParserSsrfGuidance
}

# Fails on a finding. The input is then in the target's corpus, so each later run begins with it.
fuzz_target() {
  local folder=$fuzz_work/$1 classes="$fuzz_work/$fuzz_jazzer/*"
  local watched='io.baton.**:com.fasterxml.jackson.core.**:com.rabbitmq.client.**'
  classes+=:target/test-classes:target/classes:$(cat "$fuzz_work/classpath")
  mkdir -p "$folder/corpus"
  # The last flag drops one that Jazzer appends, under which a short run tries only short inputs.
  if java -Xmx512m -XX:+UseSerialGC -XX:-OmitStackTraceInFastThrow -cp "$classes" \
    com.code_intelligence.jazzer.Jazzer --target_class=io.baton.fuzz.Fuzzer \
    "--target_args=$1 $folder/corpus" "--disabled_hooks=$(jazzer_detectors)" \
    "--instrumentation_includes=$watched" "--custom_hook_includes=$watched" \
    "--reproducer_path=$folder" "--coverage_report=$folder/coverage.txt" \
    "-artifact_prefix=$folder/corpus/" "-max_total_time=$fuzz_seconds" -timeout=10 \
    -max_len=4096 "$folder/corpus" -ignore_remaining_args=1 >"$folder/log" 2>&1; then
    awk -v name="$1" '$2 == "DONE" { print name ": " substr($1, 2) " inputs, " $4 " edges, no finding" }' \
      "$folder/log"
  else
    grep -a -E -A 12 '^== Java Exception|ERROR' "$folder/log" >&2 || tail -n 20 "$folder/log" >&2
    echo "$1: failed; see $folder/log"
    return 1
  fi
}

fuzz() {
  local target status=0
  read_fuzz_options "$@"
  need java
  need mvn
  build_fuzzer
  for target in $fuzz_targets; do
    fuzz_target "$target" || status=1
  done
  return $status
}
