# Runs the benchmarks in bench/. Sourced after the other scripts, from the checkout's root.
# shellcheck shell=bash

BENCH_PARTS="ccusage formats commands watch memory hook load redraw size guard"

# bench [PART...] [FOLDER_OF_CLAUDE_CODE_LOGS]
bench() {
  local argument part parts="" logs="" is_site_built=""
  for argument; do
    if [[ " $BENCH_PARTS " == *" $argument "* ]]; then
      parts+=" $argument"
    elif [ -d "$argument" ]; then
      logs=$argument
    else
      fail "$argument is neither a folder of logs nor one of: $BENCH_PARTS."
    fi
  done
  need python3 python python3
  for part in ${parts:-$BENCH_PARTS}; do
    case $part in
      ccusage | size)
        need npm nodejs npm
        # Not locked, since Lighthouse asks for the latest release of a dependency.
        (cd bench && npm_install --no-package-lock)
        ;;
    esac
    case $part in
      guard) echo; bench_guard ;;
      load | redraw | size)
        [ "$is_site_built" ] || { need_browsers; need_node_modules; build_site; is_site_built=1; }
        node bench/page.js "$part" ${logs:+"$logs"}
        ;;
      *)
        cargo build -q --locked --release -p loopmeter-cli
        if [ "$part" = hook ]; then
          python_tool python bench/hook.py
        else
          python3 bench/command_line.py "$part" ${logs:+"$logs"}
        fi
        ;;
    esac
  done
}
