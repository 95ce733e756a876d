(function_definition name: (_) @name) @definition.function

((declaration_command (variable_assignment name: (variable_name) @name)) @definition.variable
 (#set! outer))

; Not under `command`, where an assignment is only the environment of that command.
([
  (program (variable_assignment name: (variable_name) @name) @definition.variable)
  (variable_assignments (variable_assignment name: (variable_name) @name) @definition.variable)
  (list (variable_assignment name: (variable_name) @name) @definition.variable)
  (if_statement (variable_assignment name: (variable_name) @name) @definition.variable)
  (elif_clause (variable_assignment name: (variable_name) @name) @definition.variable)
  (else_clause (variable_assignment name: (variable_name) @name) @definition.variable)
  (case_item (variable_assignment name: (variable_name) @name) @definition.variable)
  (do_group (variable_assignment name: (variable_name) @name) @definition.variable)
  (compound_statement (variable_assignment name: (variable_name) @name) @definition.variable)
] (#set! outer))

; A condition bears on the branches after it too.
(if_statement condition: (_) @guard) @guarded
(elif_clause . (_) @guard) @guarded
(else_clause "else" @guard) @guarded
(case_statement value: (_) @guard) @guarded
(case_item value: (_) @guard) @guarded
