# Bash completion for Cortex's commands. All words come from the command's own --help.
# shellcheck shell=bash

# Prints the alternatives of "a (the default), b or c" on the line that matches a pattern.
_cortex_choices() {
    sed -nE "/$1/ { s///; s/\([^)]*\)//g; s/,| or / /g; p; }" <<<"$help"
}

# Whether no command or pattern is before the cursor. $1 lists them.
_cortex_awaits_verb() {
    local word
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ " $1 " != *" $word "* ]] || return 1
    done
}

_cortex() {
    local current=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} help words=

    # Bash splits --name=value into three words.
    if [[ $current == = ]]; then
        current=
    elif [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    help=$(ARGP_HELP_FMT=rmargin=1000 LC_ALL=C "${1/#\~\//$HOME/}" --help 2>/dev/null) || return

    if [[ $option == --to ]]; then
        words=$(_cortex_choices '^  convert +to ')
    elif [[ $option =~ ^--?[a-z-]+$ ]] && grep -qE -- "^ +(-., )?$option(, [^ ]+)?=" <<<"$help"; then
        words=$(_cortex_choices "^ +(-., )?$option(, [^ ]+)?=FORMAT ")
    elif [[ $current == -* ]]; then
        words=$(sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p' <<<"$help")
    else
        words=$(sed -nE '/^(Commands|Patterns):/,/^$/ s/^  ([a-z-]+) .*/\1/p' <<<"$help")
        _cortex_awaits_verb "${words//$'\n'/ }" || words=
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _cortex cortex-replay cortex-profile cortex-dump cortex-synth
