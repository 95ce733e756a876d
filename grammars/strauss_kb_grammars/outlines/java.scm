(class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(method_declaration name: (_) @name parameters: (_) @parameters) @definition.method
(constructor_declaration name: (_) @name parameters: (_) @parameters) @definition.constructor
(field_declaration declarator: (variable_declarator name: (_) @name) @definition.field)
(enum_constant name: (_) @name) @definition.enumerator
(object_creation_expression (class_body) @local)

(import_declaration (scoped_identifier) @import .)
((import_declaration (scoped_identifier) @from (asterisk) @wildcard) @from.group)

(class_declaration (modifiers [(annotation) (marker_annotation)] @guard) body: (_) @guarded)
