import click

# Where spina has nothing to offer, as for a PATH, the shell offers file names.
_OR_ELSE_FILES = {
    "bash": "complete -o nosort -o default -F _spina_completion spina",
    "zsh": "_spina() { _spina_completion; (( compstate[nmatches] )) || _files }; compdef _spina spina",
    "fish": "complete --command spina --condition 'not count (_spina_completion) >/dev/null' --force-files",
}


@click.command("completion")
@click.argument("shell", type=click.Choice(list(_OR_ELSE_FILES)))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that makes a shell complete spina's commands and options.

    \b
    bash, in ~/.bashrc:  eval "$(spina completion bash)"
    zsh, in ~/.zshrc:    eval "$(spina completion zsh)"   (after compinit)
    fish:                spina completion fish > ~/.config/fish/completions/spina.fish
    """
    from click.shell_completion import shell_complete

    shell_complete(context.find_root().command, {}, "spina", "_SPINA_COMPLETE", f"{shell}_source")
    click.echo(_OR_ELSE_FILES[shell])
