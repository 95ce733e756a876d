# Completion for strauss-kb. In ~/.bashrc: eval "$(strauss-kb completion bash)"
_strauss_kb() {
  local found row
  found=$(command strauss-kb completion bash --line="${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
  COMPREPLY=()
  [[ $found == :files ]] && return
  compopt +o default 2>/dev/null
  while IFS= read -r row; do
    [[ $row ]] && COMPREPLY+=("$row")
  done <<<"$found"
  [[ $found == *: ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _strauss_kb strauss-kb
