(class_definition name: (_) @name) @definition.class
(class_definition body: (block [
  (function_definition name: (_) @name) @definition.method
  (decorated_definition (function_definition name: (_) @name) @definition.method)
]))
(function_definition name: (_) @name) @definition.function
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @definition.type

(assignment left: (identifier) @name right: (lambda)) @definition.function
([(assignment left: (identifier) @name !right) (assignment left: (identifier) @name right: (none))]
 @definition.variable (#set! outer) (#set! unset))
((assignment left: [
  (identifier) @name
  (pattern_list (identifier) @name)
  (tuple_pattern (identifier) @name)
  (list_pattern (identifier) @name)
]) @definition.variable (#set! outer))
((augmented_assignment left: (identifier) @name) @definition.variable (#set! outer))
((assignment left: [
  (attribute object: (identifier) @_self attribute: (_) @name)
  (pattern_list (attribute object: (identifier) @_self attribute: (_) @name))
]) @definition.field
 (#eq? @_self "self") (#set! member) (#set! weak) (#set! sets))
; What fills a table or a list is part of it, as in a file of settings.
([
  (assignment left: [(subscript) @name (attribute object: (identifier) @name)])
  (augmented_assignment left: [(subscript) @name (attribute object: (identifier) @name)])
  (delete_statement (subscript) @name)
] @definition.variable (#set! outer) (#set! fills))
((expression_statement (call function: (attribute object: [(identifier) (subscript)] @name attribute: (_) @_method)) @definition.variable)
 (#match? @_method "^(append|extend|insert|add|update|set|setdefault|remove|discard|pop|clear|register|include|mount)(_|[A-Z]|$)")
 (#set! outer) (#set! fills))

(import_statement name: (dotted_name . (identifier) @import))
(import_from_statement module_name: (_) @from) @from.group
(import_from_statement name: (dotted_name) @import)
(aliased_import name: (_) @import alias: (_) @alias)
(wildcard_import) @wildcard

((decorated_definition (decorator) @guard definition: (class_definition body: (_) @guarded))
 (#not-match? @guard "^@\\s*(\\w+\\.)?(final|no_type_check|type_check_only)\\b"))
; A condition bears on the branches after it too.
(module (if_statement condition: (_) @guard) @guarded)
(module (if_statement alternative: [(elif_clause condition: (_) @guard) (else_clause "else" @guard)] @guarded))
(module (if_statement (block (if_statement condition: (_) @guard) @guarded)))
(class_definition body: (_ (if_statement condition: (_) @guard) @guarded))
(class_definition body: (_ (if_statement alternative: [(elif_clause condition: (_) @guard) (else_clause "else" @guard)] @guarded)))
