(function_declaration name: (method_index_expression) @name) @definition.method
(function_declaration name: (_) @name) @definition.function
(assignment_statement
  (variable_list . name: [(identifier) (dot_index_expression)] @name)
  (expression_list . value: (function_definition))) @definition.function
((variable_declaration [
  (variable_list name: (_) @name)
  (assignment_statement (variable_list name: (_) @name))
]) @definition.variable (#set! outer))
((assignment_statement (variable_list name: [(identifier) (dot_index_expression)] @name)) @definition.variable
 (#set! outer))
(field name: (identifier) @name value: (function_definition)) @definition.method
(field name: [(identifier) (string)] @name) @definition.field
(function_definition) @local

((assignment_statement
  (variable_list . name: (identifier) @alias)
  (expression_list . value: (function_call name: (identifier) @_call arguments: (arguments (string) @import))))
 (#eq? @_call "require"))

([(if_statement condition: (_) @guard) (elseif_statement condition: (_) @guard)] @guarded (#set! spelled "if {}"))
(else_statement "else" @guard) @guarded
