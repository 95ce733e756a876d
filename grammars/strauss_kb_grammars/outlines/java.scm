(class_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.record
(interface_declaration name: (_) @name) @definition.interface
(annotation_type_declaration name: (_) @name) @definition.annotation
(enum_declaration name: (_) @name) @definition.enum
(module_declaration name: (_) @name) @definition.module

(method_declaration name: (_) @name parameters: (_) @parameters) @definition.method
(annotation_type_element_declaration name: (_) @name) @definition.method
(constructor_declaration name: (_) @name parameters: (_) @parameters) @definition.constructor
(record_declaration
  parameters: (_) @parameters
  body: (_ (compact_constructor_declaration name: (_) @name) @definition.constructor))

((field_declaration declarator: (variable_declarator name: (_) @name !value) @definition.field) (#set! unset))
(field_declaration declarator: (variable_declarator name: (_) @name) @definition.field)
((assignment_expression left: [(identifier) @name (field_access object: (this) field: (_) @name)])
 @definition.field (#set! member) (#set! sets))
(constant_declaration declarator: (variable_declarator name: (_) @name) @definition.constant)
(enum_constant name: (_) @name) @definition.enumerator
(record_declaration parameters: (_ [
  (formal_parameter name: (_) @name)
  (spread_parameter (variable_declarator name: (_) @name))
] @definition.field))

(object_creation_expression (class_body) @local)
[(lambda_expression) (static_initializer)] @local
(class_body (block) @local)

; A file sees its own package, so an import from it binds nothing new.
((package_declaration (scoped_identifier) @from ";" @wildcard) @from.group (#set! imports "*"))
(import_declaration (scoped_identifier) @import .)
((import_declaration [(identifier) (scoped_identifier)] @from (asterisk) @wildcard) @from.group)

(_
  (modifiers [(annotation name: (_) @_name) (marker_annotation name: (_) @_name)] @guard)
  body: [(class_body) (interface_body) (enum_body) (annotation_type_body)] @guarded
  (#not-match? @_name "(^|[.])(Suppress[A-Za-z]*|Generated|FunctionalInterface|Deprecated)$"))
