(class_declaration "interface" (type_identifier) @name) @definition.interface
(class_declaration (type_identifier) @name (enum_class_body)) @definition.enum
(class_declaration (type_identifier) @name) @definition.class
(object_declaration (type_identifier) @name) @definition.object
(companion_object (type_identifier) @name.optional) @definition.object
((companion_object "companion" @name.optional "object" . [(class_body) (delegation_specifier)]) @definition.object
 (#set! spelled Companion))
(type_alias (type_identifier) @name) @definition.type
(enum_entry (simple_identifier) @name) @definition.enumerator

; A top-level extension goes by its receiver, as in `String.slug`.
(source_file (function_declaration
  receiver: (receiver_type [
    (user_type (type_identifier) @name . (type_arguments)? .)
    (nullable_type (user_type . (type_identifier) @name))
  ])
  (simple_identifier) @name
  (function_value_parameters) @parameters) @definition.function)
(class_body (function_declaration (simple_identifier) @name (function_value_parameters) @parameters) @definition.method)
(function_declaration (simple_identifier) @name (function_value_parameters) @parameters) @definition.function
((class_declaration (type_identifier) @name (primary_constructor) @definition.constructor @parameters
  (class_body (anonymous_initializer "init" @stands.for))) (#set! lends))
((class_declaration (type_identifier) @name [
  (primary_constructor) @definition.constructor @parameters
  (class_body (secondary_constructor (function_value_parameters) @parameters) @definition.constructor)
]) (#set! lends))
(anonymous_initializer "init" @name) @definition.constructor

((class_parameter (binding_pattern_kind) (simple_identifier) @name) @definition.property (#set! member))
((property_declaration (variable_declaration (simple_identifier) @name) .) @definition.property (#set! unset))
((assignment (directly_assignable_expression . (simple_identifier) @name .)) @definition.property
 (#set! member) (#set! sets))
((assignment (directly_assignable_expression . (this_expression) . (navigation_suffix (simple_identifier) @name) .))
 @definition.property (#set! member) (#set! sets))
(property_declaration [
  (variable_declaration (simple_identifier) @name)
  (multi_variable_declaration (variable_declaration (simple_identifier) @name))
]) @definition.property
; The variable of a loop or a lambda. `wrappers` give it the whole of that.
(variable_declaration (simple_identifier) @name) @definition.variable
[(object_literal) (lambda_literal) (anonymous_function) (getter) (setter)] @local

((import_header (identifier) @import) @_line (#not-match? @_line "^import\\s+\\S+(\\*|\\s+as\\s)"))
(import_header (identifier) @import (import_alias (type_identifier) @alias))
(import_header (identifier) @from (wildcard_import) @wildcard) @from.group

((class_declaration (modifiers (annotation) @guard)) @guarded
 (#not-match? @guard "^@[\\w.]*(Suppress\\w*|OptIn|Deprecated)\\b"))
((object_declaration (modifiers (annotation) @guard)) @guarded
 (#not-match? @guard "^@[\\w.]*(Suppress\\w*|OptIn|Deprecated)\\b"))
(companion_object "companion" @guard) @guarded
