# Completion for strauss-kb. In ~/.zshrc, after compinit: eval "$(strauss-kb completion zsh)"
_strauss_kb() {
  local line="${(j: :)words[1,CURRENT-1]} $QIPREFIX$PREFIX"
  local -a found=(${(f)"$(command strauss-kb completion zsh --line="$line" 2>/dev/null)"})
  if [[ $found[1] == :files ]]; then
    compset -P 1 '--*='
    _files
  elif [[ $found[1] == *\\: ]]; then
    _describe strauss-kb found -S ''
  else
    _describe strauss-kb found
  fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
compdef _strauss_kb strauss-kb
