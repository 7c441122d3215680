// Each script only passes the words so far to `plinth completion suggest`, so it cannot fall behind the commands. The
// answer is a line that says `words`, `files` or `folders`, and then a line a word, with its summary after a tab.

const BASH = `_plinth() {
  local kind line
  COMPREPLY=()
  {
    read -r kind
    while IFS= read -r line; do COMPREPLY+=("\${line%%$'\\t'*}"); done
  } < <(plinth completion suggest -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null)
  case $kind in
    files) compopt -o default 2>/dev/null ;;
    folders) compopt -o dirnames 2>/dev/null ;;
  esac
  return 0
}
# The bash 3 of macOS has no compopt, so there files are offered whenever no word is.
if type compopt >/dev/null 2>&1; then complete -F _plinth plinth; else complete -o default -F _plinth plinth; fi
`;

const ZSH = `#compdef plinth
_plinth() {
  local -a lines
  lines=("\${(@f)$(plinth completion suggest -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
  case $lines[1] in
    files) compset -P '--*='; _files ;;
    folders) compset -P '--*='; _files -/ ;;
    *)
      shift lines
      lines=("\${(@)lines//$'\\t'/:}")
      _describe plinth lines
      ;;
  esac
}
if [[ $funcstack[1] == _plinth ]]; then _plinth "$@"; else compdef _plinth plinth; fi
`;

const FISH = `function __plinth_suggest
    set -l words (commandline -opc)
    set -e words[1]
    set -l current (commandline -ct)
    set -l lines (plinth completion suggest -- $words "$current" 2>/dev/null)
    switch "$lines[1]"
        case files
            __fish_complete_path "$current"
        case folders
            __fish_complete_directories "$current"
        case words
            set -e lines[1]
            string join \\n -- $lines
    end
end
complete -c plinth -f -a '(__plinth_suggest)'
`;

export const SCRIPTS: Readonly<Record<string, { readonly setUp: string; readonly text: string }>> = {
  bash: { setUp: 'eval "$(plinth completion bash)"', text: BASH },
  zsh: { setUp: 'eval "$(plinth completion zsh)"', text: ZSH },
  fish: { setUp: "plinth completion fish | source", text: FISH },
};
