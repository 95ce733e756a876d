((class_declaration "extension" @word name: (user_type) @name @word ":" @word
  . (inheritance_specifier (user_type (type_identifier) @name.optional @word .))) @definition.extension
 (#set! weak))
((class_declaration "extension" @word name: (_) @name @word . [(type_constraints) (class_body)]) @definition.extension
 (#set! weak))
(class_declaration "struct" name: (type_identifier) @name) @definition.struct
(class_declaration "enum" name: (type_identifier) @name) @definition.enum
(class_declaration name: (type_identifier) @name) @definition.class
(protocol_declaration name: (_) @name) @definition.interface
(typealias_declaration "typealias" . (type_identifier) @name) @definition.type
(associatedtype_declaration "associatedtype" . (type_identifier) @name) @definition.type
((class_declaration
  (inheritance_specifier) @_raw
  (enum_class_body (enum_entry name: (simple_identifier) @name !raw_value) @definition.enumerator))
 (#match? @_raw "^(U?Int[0-9]*|CInt|Float|Double)$") (#set! counted))
(enum_entry name: (simple_identifier) @name) @definition.enumerator
(macro_declaration (simple_identifier) @name) @definition.macro

; The grammar has no node for a list of parameters.
(class_body (function_declaration "func" . name: _ @name) @definition.method @parameters)
(function_declaration "func" . name: _ @name) @definition.function @parameters
(protocol_function_declaration "func" . name: _ @name) @definition.prototype @parameters
(init_declaration "init" @name) @definition.constructor @parameters
(deinit_declaration "deinit" @name) @definition.method
(subscript_declaration "subscript" @name) @definition.method @parameters
((property_declaration name: (pattern (simple_identifier) @name) (type_annotation) .) @definition.property
 (#set! unset))
((assignment target: (_ [
  (simple_identifier) @name
  (navigation_expression target: (self_expression) suffix: (_ suffix: (_) @name))
])) @definition.property (#set! member) (#set! sets))
(property_declaration name: (pattern [
  (simple_identifier) @name
  (pattern (simple_identifier) @name)
])) @definition.property
(protocol_property_declaration name: (pattern (simple_identifier) @name)) @definition.property
[(lambda_literal) (computed_property) (willset_didset_block)] @local

(import_declaration (identifier) @import)

(class_declaration (modifiers (attribute) @guard) body: (_) @guarded)
(class_declaration (modifiers (visibility_modifier) @guard) "extension" body: (_) @guarded)
(class_declaration "extension" (type_constraints) @guard body: (_) @guarded)
