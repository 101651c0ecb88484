# Completion for cjvm in bash. The -XX flags come from the program itself.
# shellcheck shell=bash

_cjvm_flags() {
  "$1" -XX:+Help 2>/dev/null |
    sed -nE 's/^\| .(\w+). \| (true|false) .*/-XX:+\1 -XX:-\1/p; s/^\| .(\w+). \|.*/-XX:\1=/p'
}

_cjvm() {
  local line=${COMP_LINE:0:COMP_POINT} choices
  local word=${line##* }
  case $word in
  -XX:*=*) return ;;
  -XX:*) choices=$(_cjvm_flags "$1") ;;
  -*) choices=$({ "$1" --help && "$1" --help-extra; } 2>/dev/null | grep -oE '(^    |\| )--?[a-zA-Z][a-zA-Z-]*' | tr -d '|') ;;
  *) return ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  # Bash takes a colon for the start of a new word.
  [[ $COMP_WORDBREAKS != *:* ]] || COMPREPLY=("${COMPREPLY[@]#*:}")
  [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace
}

complete -o default -F _cjvm cjvm
