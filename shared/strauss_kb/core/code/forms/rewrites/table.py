"""Spellings that take more than a selector to undo. The rules say where each one applies.

Each gets a form whose parts are done. The tree may have errors, so none assumes a shape.
"""

from collections.abc import Callable

from strauss_kb.core.code.forms.form import Form
from strauss_kb.core.code.forms.rewrites import (
    general,
    go,
    graphql,
    kotlin,
    lua,
    php,
    python,
    ruby,
    rust,
    shell,
)
from strauss_kb.core.code.forms.rules import Rules

Rewrite = Callable[[Form, Rules, bytes], Form | None]

REWRITES: dict[str, Rewrite] = {
    each.__name__: each
    for each in (
        general.synonyms,
        general.sort,
        general.detach,
        general.sum_of_strings,
        python.python_case,
        python.python_type,
        ruby.ruby_pair,
        ruby.ruby_words,
        ruby.ruby_regex,
        ruby.ruby_heredoc_opener,
        ruby.ruby_heredoc,
        php.php_heredoc,
        php.php_dangling_else,
        php.php_elseif,
        php.php_public,
        kotlin.kotlin_body,
        kotlin.kotlin_unit,
        kotlin.kotlin_lambda,
        kotlin.kotlin_template,
        lua.lua_arguments,
        rust.rust_jump,
        rust.rust_lone_use,
        rust.rust_macro_commas,
        shell.shell_backticks,
        shell.shell_case,
        shell.shell_heredoc,
        go.go_elements,
        go.go_slice,
        go.go_range,
        go.go_result,
        graphql.graphql_block,
    )
}
