# shellcheck shell=bash
# Bash completion for warpstep. The build appends _warpstep_load_syntax, which sets `commands` and,
# for one command, `usage` and `options`. `options` maps each option to its value placeholder in the
# help, or to '' for a flag.

_warpstep_complete_words() {
    local word
    for word; do
        [[ $word != "$current"* ]] || COMPREPLY+=("$word")
    done
}

# Completes from the first CSV column of a warpstep command, appending the suffix $1.
_warpstep_complete_names() {
    local suffix=$1 name
    shift
    while IFS=, read -r name _; do
        _warpstep_complete_words "$name$suffix"
    done < <("${program/#\~\//$HOME/}" "$@" --format csv 2>/dev/null | tail -n +2)
}

_warpstep_complete_files() {
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
}

# $1 is an option's value placeholder or a command's usage string.
_warpstep_complete_values() {
    # shellcheck disable=SC2086 # one word for each choice
    case $1 in
    KEY=*)
        compopt -o nospace 2>/dev/null
        _warpstep_complete_names '=' cards h100 --parameters
        ;;
    INPUT* | '[INPUT'*)
        _warpstep_complete_names '' examples
        _warpstep_complete_files
        ;;
    CARD | *'NAME|FILE'*)
        _warpstep_complete_names '' cards
        _warpstep_complete_files
        ;;
    '[COMMAND]') _warpstep_complete_words $commands ;;
    FILE* | DIR | *PROGRAM*) _warpstep_complete_files ;;
    [a-z]*'|'*) _warpstep_complete_words ${1//|/ } ;;
    esac
}

_warpstep() {
    local program=$1 current=$2 previous=$3 commands usage=
    local -A options=()

    COMPREPLY=()
    _warpstep_load_syntax "${COMP_WORDS[1]}"
    # Bash splits --card=h100 into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

    # shellcheck disable=SC2086 # one word for each command
    if ((COMP_CWORD == 1)); then
        _warpstep_complete_words $commands --help --version
    elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
        _warpstep_complete_files
    elif [[ $previous && ${options[$previous]-} ]]; then
        _warpstep_complete_values "${options[$previous]}"
    elif [[ $current == -* ]]; then
        _warpstep_complete_words "${!options[@]}"
    elif [[ $3 != = && ${COMP_WORDS[COMP_CWORD]-} != = ]]; then
        _warpstep_complete_values "$usage"
    fi
}

complete -F _warpstep warpstep
