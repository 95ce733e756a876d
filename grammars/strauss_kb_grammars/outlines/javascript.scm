(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @definition.method
((field_definition property: (_) @name !value) @definition.field (#set! unset))
(field_definition property: (_) @name) @definition.field

; A constructor's assignment stands in only for a field that is not declared, or has no value.
((method_definition name: (_) @_method body: (statement_block (expression_statement
  (assignment_expression left: (member_expression object: (this) property: (_) @name)) @definition.field)))
 (#eq? @_method "constructor") (#set! member) (#set! weak) (#set! sets))
