# shellcheck shell=bash
# Finds or installs the programs that the demo and the tests start, and exports where they are.
# It starts nothing. The variables begin with RIG_, since a node takes BATON_* for its settings.
#
# Each <server>_<source> function succeeds once it has exported an answer. Keep to bash 3.2.

say() { printf 'baton: %s\n' "$*" >&2; }
fail() { say "$@" && exit 2; }
has() { command -v "$1" >/dev/null 2>&1; }
is_root() { [ "$(id -u)" -eq 0 ]; }

find_server() {
  local server sources source
  for server in "$@"; do
    sources=${RIG_SOURCES:-path docker conda system}
    if [ "$server" = rabbitmq ] && [ -n "${RIG_RABBITMQ_VERSION:-}" ]; then
      sources=${RIG_SOURCES:-conda docker} # Only these two offer a choice of versions.
    fi
    for source in named $sources; do
      if has "${server}_$source" && "${server}_$source"; then continue 2; fi
    done
    "${server}_missing"
  done
}

# --- RabbitMQ

rabbitmq_named() { [ -n "${RIG_RABBITMQ_URL:-}${RIG_RABBITMQ_SERVER:-}${RIG_RABBITMQ_IMAGE:-}" ]; }

rabbitmq_path() {
  # The packages for Linux put a wrapper on the PATH that switches to the system's broker account.
  export_program RIG_RABBITMQ_SERVER /usr/lib/rabbitmq/bin/rabbitmq-server \
    "$(command -v rabbitmq-server)" /opt/homebrew/sbin/rabbitmq-server /usr/local/sbin/rabbitmq-server
}

rabbitmq_docker() {
  export_image RIG_RABBITMQ_IMAGE "rabbitmq:${RIG_RABBITMQ_VERSION:-4.2}-management"
}

rabbitmq_conda() {
  local version=${RIG_RABBITMQ_VERSION:-4.2}
  export_conda RIG_RABBITMQ_SERVER "rabbitmq-$version" rabbitmq-server "rabbitmq-server=$version"
}

rabbitmq_system() { install_package rabbitmq-server rabbitmq-server rabbitmq && rabbitmq_path; }

rabbitmq_missing() {
  fail "Found no RabbitMQ${RIG_RABBITMQ_VERSION:+ $RIG_RABBITMQ_VERSION}. Install rabbitmq-server" \
    "(3.10 or later), Docker or micromamba, or name a broker: RIG_RABBITMQ_URL=amqp://user:password@host"
}

# --- PostgreSQL

postgres_named() { [ -n "${RIG_POSTGRES_URL:-}${RIG_POSTGRES_SERVER:-}${RIG_POSTGRES_IMAGE:-}" ]; }

postgres_path() {
  # Debian and Homebrew keep the server's programs off the PATH.
  export_program RIG_POSTGRES_SERVER "$(command -v postgres)" /usr/lib/postgresql/*/bin/postgres \
    /opt/homebrew/opt/postgresql*/bin/postgres /usr/local/opt/postgresql*/bin/postgres
}

postgres_docker() { export_image RIG_POSTGRES_IMAGE postgres:17; }
postgres_conda() { export_conda RIG_POSTGRES_SERVER postgresql postgres postgresql; }
postgres_system() { install_package postgresql postgresql-server postgresql@17 && postgres_path; }

postgres_missing() {
  fail "Found no PostgreSQL. Install its server, Docker or micromamba, or name a server:" \
    "RIG_POSTGRES_URL='jdbc:postgresql://host/postgres?user=name&password=secret'"
}

# --- MariaDB. conda-forge has no such server: its package mariadb is a Python client.

mariadb_named() { [ -n "${RIG_MARIADB_URL:-}${RIG_MARIADB_SERVER:-}${RIG_MARIADB_IMAGE:-}" ]; }

mariadb_path() {
  has my_print_defaults || return 1 # mariadb-install-db needs it, and Debian packages it apart.
  export_program RIG_MARIADB_SERVER "$(command -v mariadbd)" /usr/sbin/mariadbd /usr/libexec/mariadbd
}

mariadb_docker() { export_image RIG_MARIADB_IMAGE mariadb:11.4; }

mariadb_system() {
  # Debian's -core packages hold the programs, and start no service.
  install_package "mariadb-server-core mariadb-client-core" mariadb-server mariadb && mariadb_path
}

mariadb_missing() {
  fail "Found no MariaDB. Install its server or Docker, or name a MariaDB or MySQL server:" \
    "RIG_MARIADB_URL='jdbc:mariadb://host/?user=name&password=secret'"
}

# --- Python with pika, the producer in another language

python_named() { [ -n "${RIG_PYTHON:-}" ]; }

python_path() {
  local python
  for python in python3 /usr/bin/python3; do
    if "$python" -c 'import pika' 2>/dev/null; then
      export_program RIG_PYTHON "$(command -v "$python")"
      return
    fi
  done
  return 1
}

python_conda() { export_conda RIG_PYTHON pika python python pika; }
python_system() { install_package python3-pika python3-pika "" && python_path; }

python_missing() {
  fail "Found no Python with pika. Run 'python3 -m pip install pika', install micromamba, or set RIG_PYTHON."
}

# --- Chromium, for the console. conda-forge has none.

chromium_named() { [ -n "${RIG_CHROMIUM:-}" ]; }

chromium_path() {
  export_program RIG_CHROMIUM "$(command -v google-chrome)" "$(command -v chromium)" \
    "$(command -v chromium-browser)" /Applications/Chromium.app/Contents/MacOS/Chromium \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
}

chromium_system() { install_package chromium chromium "" && chromium_path; }

chromium_missing() {
  fail "Found no Chromium. Install it or Google Chrome, or name the program: RIG_CHROMIUM=/path/to/chromium"
}

# --- Spin, which checks the models. It writes its verifiers in C, and calls gcc to preprocess.

spin_named() { [ -n "${RIG_SPIN:-}" ]; }

spin_path() {
  has cc && has gcc || return 1
  # Other programs have this name too.
  case $(spin -V 2>/dev/null) in "Spin Version"*) ;; *) return 1 ;; esac
  export_program RIG_SPIN "$(command -v spin)"
}

spin_system() { install_package "spin gcc libc6-dev" "spin gcc" spin && spin_path; }

spin_missing() {
  fail "Found no Spin with a C compiler. Install spin and gcc, or name the program: RIG_SPIN=/path/to/spin"
}

# --- libfaketime, with which the fault suite makes clocks jump. It does without, and says so.

faketime_named() { [ -n "${RIG_FAKETIME:-}" ]; }

faketime_path() {
  local library
  for library in /usr/lib/*/faketime/libfaketimeMT.so.1 /usr/lib64/{,lib}faketime/libfaketimeMT.so.1; do
    if [ -f "$library" ]; then
      export RIG_FAKETIME=$library
      return
    fi
  done
  return 1
}

faketime_system() { install_package libfaketime libfaketime "" && faketime_path; }
faketime_missing() { say "Found no libfaketime, so no clock will jump. RIG_FAKETIME can name the library."; }

# --- The sources

# export_program VARIABLE CANDIDATE...
export_program() {
  local variable=$1 candidate
  shift
  for candidate in "$@"; do
    if [ -x "$candidate" ]; then
      export "$variable=$candidate"
      return
    fi
  done
  return 1
}

# export_image VARIABLE IMAGE
export_image() {
  has docker || return 1
  # An engine on another machine would publish its ports on that machine's loopback.
  case ${DOCKER_HOST:-$(docker context inspect -f '{{.Endpoints.docker.Host}}' 2>/dev/null)} in
    tcp://* | ssh://*) return 1 ;;
  esac
  docker info >/dev/null 2>&1 || return 1
  docker image inspect "$2" >/dev/null 2>&1 || docker pull "$2" >&2 || return 1
  export "$1=$2"
}

# export_conda VARIABLE FOLDER PROGRAM PACKAGE...
export_conda() {
  local variable=$1 prefix program=$3 conda
  prefix=$(cache_folder)/$2
  shift 3
  if [ ! -f "$prefix/.complete" ]; then
    conda=$(command -v micromamba || command -v mamba || command -v conda) || return 1
    say "Installing $* from conda-forge into $prefix"
    rm -rf "$prefix" # What an interrupted installation left.
    "$conda" create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >&2 || return 1
    touch "$prefix/.complete"
  fi
  export_program "$variable" "$prefix/bin/$program"
}

cache_folder() {
  if [ -n "${RIG_CACHE:-}" ]; then
    echo "$RIG_CACHE"
  elif is_root; then
    echo /var/cache/baton # PostgreSQL runs as nobody then, who cannot look into root's home.
  else
    echo "${XDG_CACHE_HOME:-$HOME/.cache}/baton"
  fi
}

# install_package APT_NAME DNF_NAME BREW_NAME
install_package() {
  local install sudo=sudo answer
  if is_root; then sudo=""; fi
  if has apt-get; then
    install="$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $1"
  elif has dnf; then
    install="$sudo dnf install -y $2"
  elif has brew && [ -n "$3" ]; then
    install="brew install $3"
  else
    return 1
  fi
  if ! is_root && [ -z "${CI:-}" ]; then
    [ -t 0 ] || return 1
    say "A server's package may start a system service, which Baton neither uses nor needs."
    read -r -p "Run '$install'? [y/N] " answer
    case $answer in [yY]*) ;; *) return 1 ;; esac
  fi
  say "Running $install"
  if has apt-get; then $sudo apt-get update -qq >&2 || true; fi
  $install >&2
}
