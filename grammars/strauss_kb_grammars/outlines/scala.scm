(package_clause name: (_) @name body: (_)) @definition.namespace
((package_clause name: (_) @name) @definition.module (#set! weak))
(package_object name: (_) @name) @definition.namespace
(class_definition name: (_) @name) @definition.class
(object_definition name: (_) @name) @definition.object
(trait_definition name: (_) @name) @definition.trait
(enum_definition name: (_) @name) @definition.enum
(simple_enum_case name: (_) @name) @definition.enumerator
(full_enum_case name: (_) @name) @definition.enumerator
(type_definition name: (_) @name) @definition.type
(given_definition name: (_) @name) @definition.variable

(function_definition name: (_) @name . (type_parameters)? . (parameters) @parameters) @definition.function
(function_definition name: (_) @name) @definition.function
(function_declaration name: (_) @name . (type_parameters)? . (parameters) @parameters) @definition.method
(function_declaration name: (_) @name) @definition.method
(val_definition pattern: [(identifier) @name (tuple_pattern (identifier) @name) (identifiers (identifier) @name)]) @definition.constant
(var_definition pattern: [(identifier) @name (tuple_pattern (identifier) @name) (identifiers (identifier) @name)]) @definition.variable
(val_declaration name: (_) @name) @definition.constant
(var_declaration name: (_) @name) @definition.variable
(class_parameter name: (_) @name) @definition.property
[(instance_expression) (lambda_expression)] @local

; The grammar has no node for a path, so an import is known by its last two names.
(import_declaration (identifier) @from . (identifier) @import .) @from.group
(import_declaration (identifier) @from . [(namespace_selectors) (as_renamed_identifier) (namespace_wildcard)] @from.group)
(namespace_selectors (identifier) @import)
(arrow_renamed_identifier name: (_) @import alias: (_) @alias)
(as_renamed_identifier name: (_) @import alias: (_) @alias)
(namespace_wildcard) @wildcard

((extension_definition parameters: (_) @guard) @guarded (#set! spelled "extension {}"))
([
  (class_definition (annotation) @guard)
  (object_definition (annotation) @guard)
  (trait_definition (annotation) @guard)
] @guarded (#not-match? @guard "^@[\\w.]*(SuppressWarnings|nowarn|deprecated)\\b"))
