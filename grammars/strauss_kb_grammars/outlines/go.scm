(function_declaration name: (_) @name) @definition.function
(method_declaration
  receiver: (parameter_list (parameter_declaration name: (_)? @self type: [
    (type_identifier) @name
    (generic_type type: (_) @name)
    (pointer_type [(type_identifier) @name (generic_type type: (_) @name)])
  ]))
  name: (_) @name) @definition.method
(type_spec name: (_) @name type: (struct_type)) @definition.struct
(type_spec name: (_) @name type: (interface_type)) @definition.interface
(type_spec name: (_) @name) @definition.type
(type_alias name: (_) @name) @definition.type
(method_elem name: (_) @name) @definition.method
(field_declaration name: (_) @name) @definition.field
(field_declaration !name type: [
  (type_identifier) @name
  (qualified_type name: (_) @name)
  (generic_type type: [(type_identifier) @name (qualified_type name: (_) @name)])
]) @definition.field
(const_spec (identifier) @name) @definition.constant
((var_spec name: (_) @name !value) @definition.variable (#set! outer) (#set! unset))
((assignment_statement left: (expression_list (identifier) @name)) @definition.variable (#set! global) (#set! sets) (#set! fills))
((assignment_statement left: (expression_list [
  (selector_expression operand: (identifier) @name)
  (index_expression operand: (identifier) @name)
])) @definition.variable (#set! global) (#set! sets) (#set! fills))
((expression_statement (call_expression arguments: (_ (unary_expression operator: "&" operand: (identifier) @name))))
 @definition.variable (#set! global) (#set! sets) (#set! fills))
((var_spec name: (_) @name) @definition.variable (#set! outer))
(func_literal) @local

(import_spec !name path: (_) @import)
(import_spec name: (package_identifier) @alias path: (_) @import)
(import_spec name: (dot) path: (_) @wildcard)

((source_file (comment) @guard (package_clause)) (#match? @guard "^//go:build") (#set! applies parent))
((source_file (comment) @constraint (package_clause)) (#match? @constraint "^// *[+]build "))
