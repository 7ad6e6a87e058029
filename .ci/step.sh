# shellcheck shell=bash

# step NAME COMMAND... runs a command, and says how long it took. It does not test the command's
# status, because that would switch off `set -e` inside a function.
step() {
	local name=$1 started=$SECONDS
	shift
	echo "== $name"
	"$@"
	echo "== $name took $((SECONDS - started)) s"
}
