(namespace_declaration name: (_) @name) @definition.namespace
((file_scoped_namespace_declaration name: (_) @name) @definition.namespace (#set! onwards))
(class_declaration name: (_) @name) @definition.class
(struct_declaration name: (_) @name) @definition.struct
(record_declaration name: (_) @name) @definition.record
(interface_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
((using_directive name: (_) @name) @definition.alias (#set! weak))
(delegate_declaration name: (_) @name parameters: (_) @parameters) @definition.type

(method_declaration
  (explicit_interface_specifier (_) @name.optional)?
  name: (_) @name parameters: (_) @parameters) @definition.method
(local_function_statement name: (_) @name parameters: (_) @parameters) @definition.function
(constructor_declaration name: (_) @name parameters: (_) @parameters) @definition.constructor
([
  (class_declaration name: (_) @name (parameter_list) @definition.constructor @parameters)
  (struct_declaration name: (_) @name (parameter_list) @definition.constructor @parameters)
  (record_declaration name: (_) @name (parameter_list) @definition.constructor @parameters)
] (#set! lends))
((destructor_declaration "~" @name name: (_) @name) @definition.method (#set! joined))
((operator_declaration "operator" @name operator: _ @name parameters: (_) @parameters)
 @definition.method (#set! joined))
((conversion_operator_declaration "operator" @name type: (_) @name parameters: (_) @parameters)
 @definition.method (#set! joined))

((property_declaration type: (_) . name: (_) @name accessors: (_) !value) @definition.property (#set! unset))
(property_declaration
  (explicit_interface_specifier (_) @name.optional)? name: (_) @name) @definition.property
(indexer_declaration "this" @name parameters: (_) @parameters) @definition.property
(event_declaration name: (_) @name) @definition.event
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name) @definition.event))
((field_declaration (variable_declaration (variable_declarator name: (_) @name .) @definition.field)) (#set! unset))
(field_declaration (variable_declaration (variable_declarator name: (_) @name) @definition.field))
; Not every assignment will do, as `new Other { Name = 1 }` has one too.
((expression_statement (assignment_expression left: [
  (identifier) @name
  (member_access_expression expression: "this" name: (_) @name)
  (tuple_expression (argument [(identifier) @name (member_access_expression expression: "this" name: (_) @name)]))
]) @definition.field) (#set! member) (#set! sets))
((constructor_declaration body: (arrow_expression_clause (assignment_expression left: [
  (identifier) @name
  (member_access_expression expression: "this" name: (_) @name)
  (tuple_expression (argument [(identifier) @name (member_access_expression expression: "this" name: (_) @name)]))
]) @definition.field)) (#set! member) (#set! sets))
(enum_member_declaration name: (_) @name) @definition.enumerator
([
  (class_declaration (parameter_list (parameter name: (_) @name) @definition.property))
  (struct_declaration (parameter_list (parameter name: (_) @name) @definition.property))
  (record_declaration (parameter_list (parameter name: (_) @name) @definition.property))
] (#set! member))
((preproc_define (preproc_arg) @name) @definition.macro (#set! global))

[(lambda_expression) (anonymous_method_expression) (accessor_declaration body: (_))] @local

(using_directive name: (_) @alias (_) @import)
(using_directive !name (_) @wildcard)

(_
  (attribute_list (attribute name: (_) @_name) @guard)
  body: [(declaration_list) (enum_member_declaration_list)] @guarded
  (#not-match? @_name "(^|[.])(Suppress|Debugger|GeneratedCode|ExcludeFromCodeCoverage|EditorBrowsable|Obsolete)[A-Za-z]*$"))
