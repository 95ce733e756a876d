# Completion for strauss-kb. In ~/.config/fish/config.fish: strauss-kb completion fish | source
function __strauss_kb
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    set -l found (command strauss-kb completion fish --line="$line" 2>/dev/null)
    if test "$found" = :files
        # A command that fish knows nothing about gets file names.
        complete --do-complete "__strauss_kb_files "(commandline --current-token --cut-at-cursor)
    else
        string join \n -- $found
    end
end
complete --command strauss-kb --no-files --arguments '(__strauss_kb)'
