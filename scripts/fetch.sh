# shellcheck shell=bash
# Fetches Camel components for loader.path, in the versions that fit baton.jar. Keep to bash 3.2.

# Takes the caller's folder and the arguments. Sets "fetch_into", "fetch_wanted" to Maven's XML,
# and "fetch_versions" to the ARTIFACT:VERSION of each library that was named with a version.
read_fetch_options() {
  local from=$1 name part='[A-Za-z0-9_.-]+'
  shift
  fetch_into=lib
  fetch_wanted=''
  fetch_versions=''
  while [ $# -gt 0 ]; do
    if [ "$1" = --into ]; then
      [ -n "${2:-}" ] || fail "--into needs a folder."
      fetch_into=$2
      shift
    elif [[ $1 =~ ^($part):($part):($part)$ ]]; then
      want "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}" "${BASH_REMATCH[3]}"
      fetch_versions+=" ${1#*:}"
    elif [[ $1 =~ ^[a-z0-9][a-z0-9-]*$ ]]; then
      name=${1#camel-}
      # The starter lets camel.component.* in the settings reach the component.
      want org.apache.camel.springboot "camel-${name%-starter}-starter" "$(from_pom camel.version)"
    else
      fail "$1 is neither a Camel component's name, such as kafka, nor GROUP:ARTIFACT:VERSION."
    fi
    shift
  done
  [ -n "$fetch_wanted" ] || fail "Name what to fetch, as in ./baton fetch kafka."
  [[ $fetch_into == /* ]] || fetch_into=$from/$fetch_into
}

want() {
  fetch_wanted+="<dependency><groupId>$1</groupId><artifactId>$2</artifactId><version>$3</version></dependency>"
}

# The text of the first such element in pom.xml. The first version is that of Spring Boot.
from_pom() { sed -n "/<$1>/{s:.*<$1>\(.*\)</$1>.*:\1:p;q;}" pom.xml; }

# The artifacts in baton.jar, and the two empty starters that it leaves out, separated by commas.
shipped_artifacts() {
  jar tf target/baton.jar | sed -n 's:^BOOT-INF/lib/\(.*\)-[0-9][^-]*\.jar$:\1:p' | tr '\n' ,
  echo spring-boot-starter,spring-boot-starter-logging
}

# Names each library that baton.jar has in another version than was asked for. Fails if none is.
name_other_versions() {
  local wanted artifact shipped status=1
  for wanted in $fetch_versions; do
    artifact=${wanted%:*}
    shipped=$(jar tf target/baton.jar | sed -n "s:^BOOT-INF/lib/$artifact-\([0-9][^-]*\)\.jar\$:\1:p")
    if [ -n "$shipped" ] && [ "$shipped" != "${wanted#*:}" ]; then
      say "baton.jar has $artifact $shipped, so ${wanted#*:} was not fetched."
      status=0
    fi
  done
  return $status
}

fetch() {
  local work=target/fetch file differs=false
  rm -rf "$work"
  mkdir -p "$work/jars"
  cat >"$work/pom.xml" <<XML
<project>
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>$(from_pom version)</version>
    <relativePath/>
  </parent>
  <groupId>io.baton</groupId>
  <artifactId>baton-fetch</artifactId>
  <dependencies>$fetch_wanted</dependencies>
</project>
XML
  mvn -B -q -f "$work/pom.xml" dependency:copy-dependencies -DincludeScope=runtime \
    -DoutputDirectory=jars "-DexcludeArtifactIds=$(shipped_artifacts)" >"$work/log" 2>&1 || {
    grep -m 3 ERROR "$work/log" >&2 || cat "$work/log" >&2
    fail "Nothing was fetched. Check the network and the name: for camel-aws2-s3, it is aws2-s3."
  }
  if name_other_versions; then differs=true; fi
  if [ -z "$(ls "$work/jars")" ]; then
    $differs || say "baton.jar has all of that already."
    return
  fi
  mkdir -p "$fetch_into" || fail "Name a folder that you may write to, with --into."
  for file in "$work"/jars/*; do
    cp "$file" "$fetch_into/"
    echo "${file##*/}"
  done
  say "Start the node with -Dloader.path=$fetch_into before -jar."
}
