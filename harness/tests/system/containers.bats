#!/usr/bin/env bats
# The recipes of docs/containers.md, under runc with Docker's defaults.
# SYSTEM_ROOT names a directory in which a minimal Debian 12 is made once and then kept.
# shellcheck disable=SC2016,SC2153
load ../common
# shellcheck source=ci/debian-root.bash
source "$ROOT/ci/debian-root.bash"

IMAGE=$BATS_FILE_TMPDIR/image
DOCKER_SOURCES=$BATS_FILE_TMPDIR/docker/usr/share/gocode/src/github.com/docker/docker

# get_recipe HEADING: print the code blocks of that section of the page.
get_recipe() {
  awk -v heading="## $1" '/^## / { is_selected = $0 == heading } /^```/ { is_code = !is_code; next }
    is_selected && is_code' "$ROOT/docs/containers.md"
}

setup_file() {
  (($(id -u) == 0)) || return 0
  cd "$BATS_FILE_TMPDIR" || return
  debian_root_make "${SYSTEM_ROOT:-$IMAGE}" bookworm
  [[ -e $IMAGE ]] || cp -a "$SYSTEM_ROOT" "$IMAGE"
  mkdir package && cp "${RCEC%/*}"/rcec_*.deb package
  debian_root_run "$IMAGE" --bind package /tmp --chdir / -- sh -ec "$(get_recipe 'The image' | sed -n 's/^RUN //p')"
  apt-get download golang-github-docker-docker-dev
  dpkg-deb --extract golang-github-docker-docker-dev_*.deb docker
}

# write_project [COMMAND]: a C project, whose build also runs the shell command.
write_project() {
  (($(id -u) == 0)) || skip "runc needs root"
  mkdir -p project
  echo 'int main(void) { return 0; }' >project/app.c
  printf 'app: app.c\n\tcc -O2 app.c -o app\n\t%s\n' "${1:-}" >project/Makefile
}

# run_recipe HEADING [UID]: run the section's command in a new container with the section's options.
run_recipe() {
  local recipe command uid=${2:-0}
  recipe=$(get_recipe "$1")
  command=$(grep -oP "(rm -rf \S+ && )?rcec check [^']*" <<<"$recipe")
  run_container "$uid" "$recipe" "$command"
}

# run_container UID OPTIONS COMMAND
run_container() {
  rm -rf upper work config.json
  mkdir -p root upper work etc
  touch etc/{hosts,hostname,resolv.conf}
  chown -R 1000:1000 project
  runc spec
  jq --argjson uid "$1" --arg options "$2" --arg architecture "$(dpkg --print-architecture)" \
    --slurpfile profile "$DOCKER_SOURCES/profiles/seccomp/default.json" \
    --rawfile defaults <(cat "$DOCKER_SOURCES"/oci/{,caps/}defaults.go) \
    --from-file "$BATS_TEST_DIRNAME/container.jq" config.json --args -- sh -ec "$3" >docker.json
  mv docker.json config.json
  unshare --mount sh -ec 'mount -t overlay overlay -o "lowerdir=$1,upperdir=upper,workdir=work" root
    exec runc --root state run "rcec-test-$$"' - "$IMAGE" </dev/null
}

get_outcome() {
  jq -r '[.verdict, (.causes[] | .input + (if .status == "confirmed" then "" else "?" end))] | join(" ")' \
    project/rcec-report/check.json
}

@test "a default container is inconclusive, and passes without the inputs that it forbids" {
  write_project
  run -2 run_container 0 "" "rcec check --artifacts app -- make"
  contains "$output" "seccomp=unconfined"
  run -0 run_recipe "A container that you cannot change"
  write_project 'date +%F >>app'
  run -1 run_recipe "A container that you cannot change"
  contains "$output" clock
}

@test "Docker's recipe varies every input, and needs systempaths for that" {
  write_project
  run -0 run_recipe Docker
  run -2 run_container 0 seccomp=unconfined "rcec check --artifacts app -- make"
  contains "$output" "systempaths=unconfined"
  write_project '{ uname -n; echo $$$$; } >>app'
  run -1 run_container 0 "$(get_recipe Docker)" "rcec check --out rcec-report --artifacts app -- make"
  same "$(get_outcome)" "unreproducible hostname pid"
}

@test "GitLab's recipe passes, names a cause, and still fails a leaked process ID" {
  write_project
  run -0 run_recipe GitLab
  same "$(get_outcome)" reproducible
  rm -r project && write_project 'uname -n >>app'
  run -1 run_recipe GitLab
  same "$(get_outcome)" "unreproducible hostname"
  rm -r project && write_project 'echo $$$$ >>app'
  run -1 run_recipe GitLab
  same "$(get_outcome)" "unreproducible nondeterministic?"
}

@test "Jenkins's recipe works twice in one workspace, for a user without a name or a home" {
  write_project
  run -0 run_recipe Jenkins 1000
  same "$(get_outcome)" reproducible
  write_project '{ id -u; pwd; } >>app'
  run -1 run_recipe Jenkins 1000
  same "$(get_outcome)" "unreproducible build-path user"
}
